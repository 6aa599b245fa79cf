"""An asyncio server and its client on loopback, which exchange delimited messages."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import TypeVar

from pywire import DOUBLE, Message, StreamDecoder, field, frame, repeated

M = TypeVar("M", bound=Message)


@dataclass(kw_only=True)
class Numbers(Message):
    values: list[float] = repeated(1, DOUBLE)


@dataclass(kw_only=True)
class Mean(Message):
    value: float = field(1, DOUBLE)


async def receive(cls: type[M], reader: asyncio.StreamReader) -> AsyncIterator[M]:
    """Yield each message as soon as its last byte has arrived."""
    decoder = StreamDecoder(cls, "delimited", max_size=1_000_000)
    while chunk := await reader.read(65536):
        for message in decoder.feed(chunk):
            yield message
    decoder.close()  # This raises if the connection ended in the middle of a message.


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        async for numbers in receive(Numbers, reader):
            mean = Mean(value=sum(numbers.values) / len(numbers.values))
            writer.write(frame(mean, "delimited"))
            await writer.drain()
    finally:
        writer.close()


async def main() -> None:
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        for values in ([1, 2, 6], range(100_000)):  # The second message takes many chunks.
            writer.write(frame(Numbers(values=list(values)), "delimited"))
        writer.write_eof()
        async for mean in receive(Mean, reader):
            print(mean)
        writer.close()


asyncio.run(main())
