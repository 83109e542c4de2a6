"""Has shrinko8 read each cart that is named, and leaves its findings beside the cart.

NAME.code, NAME.rom and NAME.label are what it read. NAME.counts holds its tokens and the size of its PXA stream.
NAME.theirs.p8, NAME.theirs.p8.png and NAME.old.p8.png are the cart as it writes it.
"""
import sys
from io import BytesIO
from pathlib import Path

import shrinko

sys.path.insert(0, shrinko.__path__[0])
from pico_cart import CartFormat, read_cart, write_cart
from pico_compress import compress_code
from pico_defs import encode_p8str
from pico_process import Source
from pico_tokenize import count_tokens, tokenize
from utils import BinaryWriter

for name in sys.argv[1:]:
    cart = read_cart(name)
    Path(name + ".code").write_bytes(encode_p8str(cart.code))
    Path(name + ".rom").write_bytes(bytes(cart.rom))
    if cart.label:
        Path(name + ".label").write_bytes(bytes(cart.label[x, y] for y in range(128) for x in range(128)))
    if name.endswith(".p8"):
        stream = BytesIO()
        writer = BinaryWriter(stream, big_end=True)
        compress_code(writer, cart.code, force_compress=True, fail_on_error=False)
        tokens, _ = tokenize(Source(name, cart.code))
        Path(name + ".counts").write_text(f"{count_tokens(tokens)} {len(stream.getvalue())}")
        write_cart(name + ".theirs.p8", cart, CartFormat.p8)
        write_cart(name + ".theirs.p8.png", cart, CartFormat.png, force_compress=True)
        write_cart(name + ".old.p8.png", cart, CartFormat.png, force_compress=True, old_compress=True)
