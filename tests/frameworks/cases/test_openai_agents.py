from agents import Agent, OpenAIProvider, RunConfig, Runner
from openai import AsyncOpenAI

from tests.frameworks.support.provider import TEXT, calls, says


def test_a_streamed_run_with_a_tool(recipe, provider, run, journalled, run_async):
    provider.will_send(calls("find_room", nights=2), says())

    assert run_async(recipe("OpenAI Agents SDK").book(run, "Book two nights")) == TEXT

    [attempt] = journalled()
    assert (attempt.outcome, len(attempt.responses)) == ("SUCCEEDED", 2)


def test_a_handoff_in_a_sync_run(journal, provider, run, journalled):
    provider.will_send(calls("transfer_to_booker"), says())
    desk = Agent("desk", model="simulated", handoffs=[Agent("booker", model="simulated")])
    own_client = RunConfig(model_provider=OpenAIProvider(openai_client=AsyncOpenAI()))

    with journal.attempt(run, agent_stage="BOOKING"):  # `run_sync` has an event loop of its own
        result = Runner.run_sync(desk, "Book two nights", run_config=own_client)

    assert (result.last_agent.name, result.final_output) == ("booker", TEXT)
    [attempt] = journalled()
    assert len(attempt.responses) == 2
