"""Drives `itab mcp` with the official client. Arguments: the program, a module, a mode."""

import asyncio
import os
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters


async def main(program, folder, mode):
    server = StdioServerParameters(command=program, args=["mcp"], cwd=folder, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert len(tools) <= 8, tools
        assert tools["implementers"].input_schema["required"] == ["interface"]
        assert tools["check"].input_schema["required"] == ["type", "interface"]
        for tool in tools.values():
            Draft202012Validator.check_schema(tool.input_schema)
            assert "Use it" in tool.description and tool.annotations.read_only_hint

        readers = await client.call_tool("implementers", {"interface": "io.Reader"})
        text, listing = readers.content[0].text, readers.structured_content
        assert text.startswith("*m.File\tfiles.go:5:6\n"), text
        assert listing["items"][0]["type"] == "*example.com/m.File"
        assert listing["total"] > 100 and f"`offset`: {listing['next_offset']}" in text
        assert len(text) < 5500

        pair = {"type": "m.Pipe", "interface": "io.ReadCloser"}
        assert (await client.call_tool("check", pair)).structured_content["implements"] is False
        [stub] = (await client.call_tool("stubs", pair)).structured_content["methods"]
        assert "Read(p []byte) (n int, err error)" in stub["source"]
        Path(folder, "read.go").write_text("package m\n" + stub["source"])
        assert (await client.call_tool("check", pair)).structured_content["implements"] is True

        wrong = await client.call_tool("implementers", {"interface": "io.Raeder"})
        assert wrong.is_error and "did you mean io.Reader" in wrong.content[0].text
    print("passed")


asyncio.run(main(*sys.argv[1:]))
