import asyncio

from aiokafka.errors import ProducerFenced

from streams.worker import failures


def test_a_stray_copy_of_a_kafka_error_is_not_logged_but_any_other_error_is(caplog):
    async def abandon_futures():
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(failures.report_stray)
        for error in ProducerFenced(), ZeroDivisionError():
            loop.create_future().set_exception(error)

    asyncio.run(abandon_futures())
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]
