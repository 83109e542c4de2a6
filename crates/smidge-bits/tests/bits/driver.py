"""Runs FOLDER/0.lua up to COUNT, each in a new PICO-8 Lua, and shows the first that fails."""
import sys
from pathlib import Path

from lupaz8 import LuaRuntime

helpers = Path(__file__).with_name("driver.lua").read_bytes()
for index in range(int(sys.argv[2])):
    script = Path(sys.argv[1], f"{index}.lua").read_bytes()
    lua = LuaRuntime(encoding=None)
    lua.execute(helpers)
    try:
        lua.execute(script)
    except Exception as error:
        sys.exit(f"{script[:6000].decode('latin-1')}\n{error}")
