"""The peer: a Faust app as the tutorial would write it, with one table update and one send per event.

It has no model, so it does far less work than terec does.
"""

import os

import faust

APP_ID = os.environ["PLAIN_APP_ID"]

app = faust.App(
    APP_ID,
    broker=f"kafka://{os.environ['PLAIN_BROKER']}",
    store="rocksdb://",
    datadir=os.environ["PLAIN_DATA_DIR"],
    topic_partitions=6,
    web_enabled=False,
)


class Event(faust.Record):
    user: str
    item: str
    time: int


events = app.topic(f"{APP_ID}.events", key_type=str, value_type=Event)
recommendations = app.topic(f"{APP_ID}.recommendations")
counts = app.Table("counts", default=int)


@app.agent(events)
async def recommend(stream):
    async for event in stream:
        counts[event.user] += 1
        await recommendations.send(key=event.user, value={"user": event.user, "items": [event.item]})


if __name__ == "__main__":
    app.main()
