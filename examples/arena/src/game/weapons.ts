export const enum Projectile {
  Slash,
  Bullet,
  Flame,
  Rocket,
  Grenade,
  Beam,
  Blade,
  Wisp,
}

export interface Weapon {
  title: string;
  /** An SVG path from -9 to 9, pointing right. */
  outline: string;
  colour: number;
  projectile: Projectile;
  /** Ticks between shots. */
  interval: number;
  /** Shots between reloads; 0 if it needs no ammunition. */
  magazine: number;
  damage: number;
  pellets: number;
  /** The largest error of a shot's angle. */
  spread: number;
  /** Units a tick. */
  pace: number;
  /** Ticks that a shot lasts. */
  lifetime: number;
  calibre: number;
  /** Pushes the shooter back; a negative one makes a lunge. */
  recoil: number;
  /** The distance at which bots like to use it. */
  favouriteRange: number;
  /** The radius of the explosion at the end of a shot. */
  blast?: number;
  pierces?: boolean;
  bounces?: boolean;
  /** The pitch of its sound, in hertz. */
  tone: number;
}

const GUN = {
  projectile: Projectile.Bullet,
  pellets: 1,
  spread: 6,
  pace: 230,
  lifetime: 30,
  calibre: 60,
  recoil: 10,
  favouriteRange: 2800,
};

const MELEE = {
  ...GUN,
  projectile: Projectile.Slash,
  magazine: 0,
  pace: 100,
  lifetime: 6,
  recoil: -60,
  favouriteRange: 400,
  pierces: true,
};

export const KNIFE = 0;
export const PISTOL = 1;

export const WEAPONS: Weapon[] = [
  { ...MELEE, title: "Knife", outline: "M-6-1h3v-1h1v1h9l-3 2h-6v1h-1v-1h-3", colour: 0xdef, interval: 16, damage: 35, calibre: 300, tone: 900 },
  { ...GUN, title: "Pistol", outline: "M-3-2h8v2h-5l-1 3h-2", colour: 0xdef, interval: 12, magazine: 10, damage: 18, tone: 420 },
  { ...MELEE, title: "Axe", outline: "M-8-1h11v-2h3v2h1v1h-1l2 5h-7l2-5h-11", colour: 0xf77, interval: 36, damage: 80, calibre: 440, tone: 300 },
  { ...GUN, title: "Burp gun", outline: "M-5-2h9v1h2v1h-4v4h-2v-4h-2l-1 3h-2", colour: 0x9cf, interval: 5, magazine: 30, damage: 10, spread: 18, tone: 560 },
  { ...GUN, title: "Shotgun", outline: "M-8-1l4-1h12v2h-3v1h-4v-1h-5l-4 3", colour: 0xfb6, interval: 40, magazine: 5, damage: 12, pellets: 8, spread: 40, lifetime: 14, recoil: 80, favouriteRange: 1400, tone: 170 },
  { ...GUN, title: "Rifle", outline: "M-9-1h6v-2h5v2h7v1h-8v1h-6l-4 2", colour: 0xbe7, interval: 55, magazine: 4, damage: 70, spread: 0, pace: 600, recoil: 60, favouriteRange: 4000, pierces: true, tone: 240 },
  { ...GUN, title: "Minigun", outline: "M-6-3h6v1h8v1h-8v1h8v1h-8v2h-6", colour: 0xfe6, interval: 3, magazine: 80, damage: 9, spread: 28, recoil: 12, tone: 330 },
  { ...GUN, title: "Flamethrower", outline: "M-6-2h11l3-1v4l-3-1h-4v4h-4v-4h-3", colour: 0xf83, projectile: Projectile.Flame, interval: 2, magazine: 90, damage: 5, spread: 26, pace: 100, lifetime: 22, calibre: 180, recoil: 0, favouriteRange: 1400, pierces: true, tone: 70 },
  { ...GUN, title: "Rockets", outline: "M-8-3l2 1h9l2-1 4 2-4 3-2-1h-4v3h-2v-3h-3l-2 1", colour: 0xf55, projectile: Projectile.Rocket, interval: 50, magazine: 2, damage: 30, pace: 140, lifetime: 50, recoil: 90, favouriteRange: 3600, blast: 1500, tone: 110 },
  { ...GUN, title: "Grenades", outline: "M-6-2h4v-1h9v4h-4v2h-5v-2l-2 3h-2", colour: 0x7d6, projectile: Projectile.Grenade, interval: 30, magazine: 4, damage: 10, pace: 170, lifetime: 55, recoil: 30, blast: 1300, bounces: true, tone: 150 },
  { ...GUN, title: "Laser", outline: "M-5-3h6l1 2h1v-2h1v2h4v1h-4v2h-1v-2h-4l-1 4h-2", colour: 0x4ef, projectile: Projectile.Beam, interval: 24, magazine: 8, damage: 32, spread: 0, pace: 2400, lifetime: 4, pierces: true, bounces: true, tone: 1800 },
  { ...GUN, title: "Sawblades", outline: "M-6-2h6l2-2h4l2 2h-5v2h5l-2 2h-4l-2-2h-3l-1 3h-2", colour: 0xf7d, projectile: Projectile.Blade, interval: 26, magazine: 6, damage: 40, pace: 150, lifetime: 110, calibre: 160, pierces: true, bounces: true, tone: 1100 },
  { ...GUN, title: "Wisp wand", outline: "M-8-1h11l2-3 1 2 3 1-3 2-1 2-2-3h-11", colour: 0xb8f, projectile: Projectile.Wisp, interval: 26, magazine: 7, damage: 12, pellets: 3, spread: 110, pace: 80, lifetime: 70, tone: 700 },
];
