namespace Engine.Maths { export class Vec { constructor(public x: number, public y: number) {} } }
import Vec = Engine.Maths.Vec;
