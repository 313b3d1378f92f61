"""The most that one record may ask of us. Together they keep any one post under 400 kB."""

RECORD_BYTES = 8 * 1024 * 1024
NESTING = 200
ID_BYTES = 512
"""Of a user or an item, in UTF-8."""
ITEMS_PER_POST = 1_000
"""Of `items`, and of `shown`."""
ITEM_BYTES_PER_POST = 100_000
"""Of `items`, and of `shown`, taken together, in UTF-8."""
TEXT_CHARACTERS = 10_000
"""The words past this are not learned; the hashtags still are."""
WEIGHT = 1e6
LAST_SECOND = 2**32 - 1
"""In the year 2106."""
