"""Plays a built examples/repair by script, and prints how it went as JSON.

    play.py CART pilot|idle SEED [FOLDER]

The pilot dodges, and mends what is worst. The idle player only presses start. FOLDER gets a picture of every
drawn frame. Drawing is slow here, so only every fifth frame is drawn, and only those count towards the costs.
"""
import json
import sys
from pathlib import Path

from host import DOWN, LEFT, RIGHT, UP, Host, X

MOST_FRAMES = 12_000
ENDING_FRAMES = 90
# How much the pilot minds damage to the hull, the engines, the guns, the shield and the core.
WORRY = [1, 1.5, 1, 1, 3]

cart, player, seed, *folder = sys.argv[1:]
host = Host(cart, int(seed))
game = host.globals


def pilot(frame):
    ship = game[b"ship"]
    x, y = ship[b"x"] + 20, ship[b"y"] + 20
    push_x, push_y = (64 - x) / 60, (80 - y) / 40
    for rock in game[b"rocks"].values():
        if abs(rock[b"x"] - x) < 26 and -10 < y - rock[b"y"] < 55:
            push_x += rock[b"size"] / 3 * (1 if x > rock[b"x"] else -1)
    for raider in game[b"raiders"].values():
        if raider[b"dx"] == 0 and abs(raider[b"x"] - x) < 24:
            push_x += 3 if raider[b"x"] < 64 else -3
        elif raider[b"dx"] and abs(raider[b"y"] - y) < 23:
            push_y += 3 if raider[b"y"] < 66 else -3
    pushes = {RIGHT: push_x, LEFT: -push_x, DOWN: push_y, UP: -push_y}
    materials = game[b"materials"].values()
    damage = [worry * it[b"lost"] / it[b"pixels"] for worry, it in zip(WORRY, materials)]
    should_turn = frame % 6 == 0 and damage[game[b"chosen"] - 1] < max(damage) * 0.5
    return [button for button, push in pushes.items() if push > 0.2] + [X] * should_turn


costs, scenes, most_holes, ending = [], [], 0, 0
for frame in range(MOST_FRAMES):
    scene = game[b"scene"].decode()
    scenes += [scene] * (scene not in scenes)
    buttons = [X] if frame == 10 else pilot(frame) if (scene, player) == ("flight", "pilot") else []
    cost = host.frame(buttons, draws=frame % 5 == 0)
    if frame % 5 == 0:
        costs.append(cost)
        if folder:
            host.picture().save(Path(folder[0], f"{frame:05}.png"))
    holes = sum(material[b"lost"] for material in game[b"materials"].values())
    assert holes == len(game[b"_pixel_broken_cells"]), "the game has lost count of its holes"
    most_holes = max(most_holes, holes)
    ending += scene in ("won", "lost")
    if ending > ENDING_FRAMES:
        break

instructions = sorted(cost[0] for cost in costs)
print(json.dumps({
    "scenes": scenes,
    "frames": frame,
    "mended": game[b"mended"],
    "mostHoles": most_holes,
    "drones": len(game[b"drones"]),
    "sounds": len(host.sounds),
    "medianInstructions": instructions[len(instructions) // 2],
    "mostInstructions": instructions[-1],
    "mostPixels": max(cost[1] for cost in costs),
}))
