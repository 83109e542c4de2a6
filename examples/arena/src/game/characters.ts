export interface Character {
  face: string;
  title: string;
  /** Colours are written as in CSS, with one digit each for red, green and blue. */
  coat: number;
}

export const CHARACTERS: Character[] = [
  { face: "🦊", title: "Fox", coat: 0x3a9 },
  { face: "🐻", title: "Bear", coat: 0xd44 },
  { face: "🐺", title: "Wolf", coat: 0x47d },
  { face: "🐸", title: "Frog", coat: 0xfc3 },
  { face: "🐰", title: "Bunny", coat: 0xf7a },
  { face: "🐷", title: "Piglet", coat: 0x47d },
  { face: "🐼", title: "Panda", coat: 0x6c4 },
  { face: "🐯", title: "Tiger", coat: 0x95d },
  { face: "🐵", title: "Monkey", coat: 0xfc3 },
  { face: "🎃", title: "Pumpkin", coat: 0x6c4 },
  { face: "💀", title: "Bones", coat: 0x95d },
  { face: "👹", title: "Ogre", coat: 0x3a9 },
  { face: "👽", title: "Alien", coat: 0xd44 },
];
