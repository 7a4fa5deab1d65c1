"""A shard is an Arrow IPC file of one record batch, with a row for each sequence."""

import pyarrow as pa

FORMAT = 1

WINDOW = pa.struct(
    [
        ("frame", pa.int32()),
        ("region", pa.list_(pa.int32(), 4)),  # The part of the frame that it shows.
        ("fill", pa.list_(pa.uint8(), 3)),  # The frame's mean colour.
        ("image", pa.large_binary()),
    ]
)

SCHEMA = pa.schema(
    [
        ("name", pa.string()),
        ("group", pa.string()),
        ("boxes", pa.large_list(pa.float64())),  # Four numbers for each frame.
        ("footage_row", pa.int32()),  # Targets that share footage point at the one row that holds it.
        ("is_video", pa.bool_()),
        ("files", pa.large_list(pa.large_binary())),  # The video or each frame, byte for byte.
        ("windows", pa.large_list(WINDOW)),
    ],
    metadata={"trackpipe.format": str(FORMAT)},
)
