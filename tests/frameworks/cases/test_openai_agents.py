import asyncio

from agents import Agent, Runner

from tests.frameworks.support.provider import TEXT, calls, says


def test_a_streamed_run_with_a_tool(recipe, provider, run, journalled):
    provider.will_send(calls("find_room", nights=2), says())

    assert asyncio.run(recipe("OpenAI Agents SDK").book(run, "Book two nights")) == TEXT

    [attempt] = journalled()
    assert (attempt.outcome, len(attempt.responses)) == ("SUCCEEDED", 2)


def test_a_handoff_in_a_sync_run(journal, provider, run, journalled):
    provider.will_send(calls("transfer_to_booker"), says())
    desk = Agent("desk", model="simulated", handoffs=[Agent("booker", model="simulated")])

    with journal.attempt(run, agent_stage="BOOKING"):
        result = Runner.run_sync(desk, "Book two nights")

    assert (result.last_agent.name, result.final_output) == ("booker", TEXT)
    [attempt] = journalled()
    assert len(attempt.responses) == 2
