"""Where DeerFlow differs from a LangGraph server. Simulated from its source; it was never run."""

import json

import httpx

from provider_journal.agents import AgentTransport, LangGraph


def event(name, data, event_id=""):
    return f"event: {name}\ndata: {json.dumps(data)}\n{event_id and f'id: {event_id}'}\n\n"


def words(message_id, content, event_id):
    message = {"type": "AIMessageChunk", "id": message_id, "content": content}
    return event("messages", [message, {}], event_id)


def test_after_a_gap_the_text_is_completed_from_the_answer(caller):
    stream = {"content-type": "text/event-stream", "content-location": "/api/threads/t/runs/r"}
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Room "}]
    before = words("m1", "Let me look. ", "1") + words("m2", blocks, "2")
    after = event("gap", {}) + words("m2", "free.", "300") + event("end", None)
    state = {"values": {"messages": [{"type": "ai", "content": "Room 204 is free."}]}, "next": []}
    replies = {
        "/api/threads": httpx.Response(200, json={"thread_id": "t"}),
        "/api/threads/t/runs/stream": httpx.Response(200, headers=stream, text=before),
        "/api/threads/t/runs/r": httpx.Response(200, json={"status": "success"}),
        "/api/threads/t/state": httpx.Response(200, json=state),
        "/api/threads/t/runs/r/stream": httpx.Response(200, headers=stream, text=after),
    }
    sent, shown = [], []

    def serve(request):
        sent.append(request)
        return replies.pop(request.url.path)

    provider = LangGraph(
        "http://deerflow/api", assistant_id="lead_agent", options={"stream_resumable": False}
    )
    agent = AgentTransport(httpx.Client(transport=httpx.MockTransport(serve)), provider)
    with caller.attempt():
        answer = agent.ask("A room?", on_text=shown.append)

    assert answer.text == "Room 204 is free."
    assert shown == ["Let me look. ", "Room ", "204 is free."]
    assert not replies
    start = json.loads(sent[1].content)
    assert (start["stream_resumable"], start["on_disconnect"]) == (False, "continue")
