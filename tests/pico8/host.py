"""A small stand-in for PICO-8, on the real Lua of `lupaz8`: as much drawing, input and sound as examples/repair uses."""
import math
import random
import sys
from pathlib import Path

import shrinko
from lupaz8 import LuaRuntime
from PIL import Image

sys.path.insert(0, shrinko.__path__[0])
from pico_cart import read_cart
from pico_defs import encode_p8str

PALETTE = "000000 1d2b53 7e2553 008751 ab5236 5f574f c2c3c7 fff1e8 ff004d ffa300 ffec27 00e436 29adff 83769c ff77a8 ffccaa"
LEFT, RIGHT, UP, DOWN, O, X = range(6)
BUTTON_GLYPHS = b"\x8b\x91\x94\x83\x8e\x97"
FONT_FILE = Path(__file__).parents[2] / "crates/smidge-pico8/src/font.txt"
FONT = {ord(line[0]): line[2:] for line in FONT_FILE.read_text().splitlines()}
INSTRUCTIONS_A_TICK = 100

# What must be quick, or take tables, is written in Lua. The cart is then cut off from what PICO-8 lacks.
PRELUDE = b"""
local random,tick=...
function sget(x,y) return @(y*64+x\\2)>>x%%2*4&15 end
-- unlike lupaz8's, PICO-8's loops let their body delete the present item
function all(list)
 local index,last=1
 return function()
  if(last!=nil and list[index]==last) index+=1
  last=list[index]
  return last
 end
end
function foreach(list,visit) for item in all(list) do visit(item) end end
function rnd(limit)
 if(type(limit)=="table") return limit[flr(random(#limit))+1]
 return random(limit or 1)
end
debug.sethook(function() tick() end,"",%d)
io,os,string,table,python,debug,package,require,dofile,loadfile,pcall,tonumber=nil
""" % INSTRUCTIONS_A_TICK


class Host:
    def __init__(self, path, seed):
        cart = read_cart(str(path))
        self.sheet = bytes(cart.rom[:0x2000])
        self.screen = bytearray(128 * 128)
        self.held, self.held_before, self.sounds = set(), set(), set()
        self.origin = (0, 0)
        self.ticks = self.pixels = 0
        self.lua = LuaRuntime(encoding=None)
        self.globals = self.lua.globals()
        for name in "cls camera pset line rect rectfill circ circfill sspr print".split():
            self.globals[name.encode()] = getattr(self, name)
        self.globals[b"btn"] = lambda button: button in self.held
        self.globals[b"btnp"] = lambda button: button in self.held - self.held_before
        self.globals[b"sfx"] = lambda number, channel=None: self.sounds.add(number)
        self.globals[b"music"] = lambda pattern: None
        # lupaz8's own are wrong at quarter turns.
        self.globals[b"cos"] = lambda turns: math.cos(turns * math.tau)
        self.globals[b"sin"] = lambda turns: -math.sin(turns * math.tau)
        for button, glyph in enumerate(BUTTON_GLYPHS):
            self.globals[bytes([glyph])] = button
        for address, byte in enumerate(cart.rom):
            self.globals[b"poke"](address, byte)
        dice = random.Random(seed)
        self.lua.execute(PRELUDE, lambda limit: dice.randrange(max(int(limit * 65536), 1)) / 65536, self.tick)
        self.lua.execute(encode_p8str(cart.code))
        self.globals[b"_init"]()

    def tick(self):
        self.ticks += 1

    def frame(self, buttons, draws=True):
        """Runs one frame. Gives the Lua instructions that it took, and the pixels that it drew."""
        self.held_before, self.held, self.ticks, self.pixels = self.held, set(buttons), 0, 0
        self.globals[b"_update"]()
        if draws:
            self.globals[b"_draw"]()
        return self.ticks * INSTRUCTIONS_A_TICK, self.pixels

    def picture(self):
        image = Image.frombytes("P", (128, 128), bytes(self.screen))
        image.putpalette(bytes.fromhex(PALETTE))
        return image

    def cls(self):
        self.screen = bytearray(128 * 128)

    def camera(self, x=0, y=0):
        self.origin = (math.floor(x), math.floor(y))

    def pset(self, x, y, colour):
        x, y = math.floor(x) - self.origin[0], math.floor(y) - self.origin[1]
        if 0 <= x < 128 and 0 <= y < 128:
            self.screen[y * 128 + x] = int(colour) & 15
            self.pixels += 1

    def line(self, x0, y0, x1, y1, colour):
        x0, y0, x1, y1 = map(math.floor, (x0, y0, x1, y1))
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(steps + 1):
            self.pset(round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps), colour)

    def rect(self, x0, y0, x1, y1, colour):
        for edge in (x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1):
            self.line(*edge, colour)

    def rectfill(self, x0, y0, x1, y1, colour):
        for y in range(math.floor(min(y0, y1)), math.floor(max(y0, y1)) + 1):
            self.line(x0, y, x1, y, colour)

    def circ(self, x, y, radius, colour, is_filled=False):
        reach = range(-int(radius), int(radius) + 1)
        for dx, dy in ((dx, dy) for dx in reach for dy in reach):
            outside = math.hypot(dx, dy) - int(radius)
            if outside < 0.4 and (is_filled or outside > -0.6):
                self.pset(x + dx, y + dy, colour)

    def circfill(self, x, y, radius, colour):
        self.circ(x, y, radius, colour, is_filled=True)

    def sspr(self, left, top, width, height, x, y, drawn_width=None, drawn_height=None):
        drawn_width, drawn_height = drawn_width or width, drawn_height or height
        for dx, dy in ((dx, dy) for dx in range(drawn_width) for dy in range(drawn_height)):
            index = left + dx * width // drawn_width + (top + dy * height // drawn_height) * 128
            if colour := self.sheet[index // 2] >> index % 2 * 4 & 15:
                self.pset(x + dx, y + dy, colour)

    def print(self, text, x, y, colour):
        """In smidge's own font. A button is a block with a letter cut out of it."""
        for byte in text:
            is_button = byte in BUTTON_GLYPHS
            if is_button:
                self.rectfill(x, y, x + 6, y + 4, colour)
                byte = b"<>uvox"[BUTTON_GLYPHS.index(byte)]
            for row, digit in enumerate(FONT.get(byte, "")):
                for column in (column for column in range(3) if int(digit) >> 2 - column & 1):
                    self.pset(x + column + 2 * is_button, y + row, 0 if is_button else colour)
            x += 8 if is_button else 4
        return x
