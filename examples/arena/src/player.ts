/** Who is at this screen. */
export const player = {
  id: 1,
  /** From 1; 0 on the title screen. */
  character: 0,
  isInMenu: true,
};
