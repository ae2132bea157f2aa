--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: journal; Type: SCHEMA; Schema: -; Owner: provider_journal_owner
--

CREATE SCHEMA journal;


ALTER SCHEMA journal OWNER TO provider_journal_owner;

--
-- Name: record_kind; Type: TYPE; Schema: journal; Owner: provider_journal_owner
--

CREATE TYPE journal.record_kind AS ENUM (
    'SESSION_RESPONSE',
    'PUBLIC_EVENT',
    'RUN_SNAPSHOT',
    'HTTP_ERROR_RESPONSE',
    'FINAL_ANSWER',
    'HTTP_RESPONSE',
    'STREAM_FRAGMENT'
);


ALTER TYPE journal.record_kind OWNER TO provider_journal_owner;

--
-- Name: admit(bytea, text, text, text, text, text, text, text, integer, timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: journal; Owner: provider_journal_owner
--

CREATE FUNCTION journal.admit(writer bytea, tenant text, source_message text, processing_run text, replay text, stage text, execution text, invocation text, attempt_number integer, opened timestamp with time zone, retained_until timestamp with time zone) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    its_run journal.runs;
    holder bytea;
BEGIN
    SELECT writer_id INTO holder FROM journal.attempts
    WHERE (tenant_id, execution_id, attempt) = (tenant, execution, attempt_number);
    IF FOUND THEN
        RETURN CASE WHEN holder <> writer THEN 'ATTEMPT_EXISTS' END;
    END IF;

    INSERT INTO journal.runs
        (tenant_id, processing_run_id, source_message_id, replay_id, opened_at, retain_until, purge_after)
    VALUES (tenant, processing_run, source_message, replay, opened, retained_until,
        journal.purge_time(opened, retained_until))
    ON CONFLICT DO NOTHING;
    SELECT * INTO its_run FROM journal.runs WHERE (tenant_id, processing_run_id) = (tenant, processing_run);
    IF NOT FOUND OR (its_run.source_message_id, its_run.replay_id) IS DISTINCT FROM (source_message, replay) THEN
        RETURN 'RUN_CONFLICT';
    ELSIF its_run.retain_until <= now() THEN
        RETURN 'EXPIRED';
    END IF;

    PERFORM journal.ensure_partitions(its_run.purge_after);
    INSERT INTO journal.attempts (run, opened_at, retain_until, purge_after, attempt, writer_id,
        tenant_id, agent_stage, execution_id, invocation_id)
    VALUES (its_run.id, opened, its_run.retain_until, its_run.purge_after, attempt_number, writer,
        tenant, stage, execution, invocation)
    ON CONFLICT DO NOTHING;
    IF FOUND OR EXISTS (SELECT FROM journal.attempts WHERE writer_id = writer) THEN
        RETURN NULL;
    END IF;
    RETURN 'ATTEMPT_EXISTS';
END $$;


ALTER FUNCTION journal.admit(writer bytea, tenant text, source_message text, processing_run text, replay text, stage text, execution text, invocation text, attempt_number integer, opened timestamp with time zone, retained_until timestamp with time zone) OWNER TO provider_journal_owner;

--
-- Name: ensure_partitions(timestamp with time zone); Type: FUNCTION; Schema: journal; Owner: provider_journal_owner
--

CREATE FUNCTION journal.ensure_partitions(purge_after timestamp with time zone) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $$
DECLARE
    suffix text := to_char(purge_after, '_YYYYMMDD_HH24MISS');
    parent text;
    key_columns text;
BEGIN
    IF to_regclass('journal.records' || suffix) IS NOT NULL THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('provider_journal.partitions'));
    -- Asks the catalog, not its cache, whether whoever held the lock has just made them.
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'journal' AND tablename = 'records' || suffix) THEN
        RETURN;
    END IF;
    FOR parent, key_columns IN
        VALUES ('records', 'attempt_id, delivery_sequence'), ('facts', 'attempt_id, frame, position')
    LOOP
        EXECUTE format('CREATE TABLE journal.%I (LIKE journal.%I, PRIMARY KEY (%s))',
            parent || suffix, parent, key_columns);
        EXECUTE format('CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal.%I '
            'EXECUTE FUNCTION journal.refuse_change()', parent || suffix);
        EXECUTE format('ALTER TABLE journal.%I ATTACH PARTITION journal.%I FOR VALUES IN (%L)',
            parent, parent || suffix, purge_after);
    END LOOP;
END $$;


ALTER FUNCTION journal.ensure_partitions(purge_after timestamp with time zone) OWNER TO provider_journal_owner;

--
-- Name: purge_time(timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: journal; Owner: provider_journal_owner
--

CREATE FUNCTION journal.purge_time(opened_at timestamp with time zone, retain_until timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT date_bin(step, retain_until, to_timestamp(0)) + step
    FROM (
        SELECT make_interval(secs => coalesce(max(seconds), 1)) AS step
        FROM unnest(ARRAY[10, 60, 600, 3600, 21600, 86400, 604800, 2592000]) AS seconds
        WHERE seconds <= extract(epoch FROM retain_until - opened_at) / 24
    ) AS chosen
$$;


ALTER FUNCTION journal.purge_time(opened_at timestamp with time zone, retain_until timestamp with time zone) OWNER TO provider_journal_owner;

--
-- Name: refuse_change(); Type: FUNCTION; Schema: journal; Owner: provider_journal_owner
--

CREATE FUNCTION journal.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% on %.% is refused: the journal is append-only',
        TG_OP, TG_TABLE_SCHEMA, TG_TABLE_NAME
        USING ERRCODE = 'insufficient_privilege',
              HINT = 'Evidence leaves through `provider-journal purge`, once it has expired.';
END $$;


ALTER FUNCTION journal.refuse_change() OWNER TO provider_journal_owner;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: attempts; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.attempts (
    id bigint NOT NULL,
    run bigint NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    retain_until timestamp with time zone NOT NULL,
    purge_after timestamp with time zone NOT NULL,
    attempt integer NOT NULL,
    writer_id bytea NOT NULL,
    tenant_id text NOT NULL,
    agent_stage text NOT NULL,
    execution_id text NOT NULL,
    invocation_id text NOT NULL,
    frames int4multirange DEFAULT '{}'::int4multirange NOT NULL,
    CONSTRAINT attempts_attempt_check CHECK ((attempt >= 1))
)
WITH (fillfactor='70');


ALTER TABLE journal.attempts OWNER TO provider_journal_owner;

--
-- Name: attempts_id_seq; Type: SEQUENCE; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE journal.attempts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME journal.attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: facts; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.facts (
    purge_after timestamp with time zone NOT NULL,
    attempt_id bigint NOT NULL,
    frame integer NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    at timestamp with time zone NOT NULL,
    exchange smallint,
    method text,
    path text,
    resumed_after integer,
    status integer,
    headers jsonb,
    ending text,
    outcome text,
    error_type text,
    record_count integer,
    digest text
)
PARTITION BY LIST (purge_after);


ALTER TABLE journal.facts OWNER TO provider_journal_owner;

--
-- Name: facts_21261219_000000; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.facts_21261219_000000 (
    purge_after timestamp with time zone NOT NULL,
    attempt_id bigint NOT NULL,
    frame integer NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    at timestamp with time zone NOT NULL,
    exchange smallint,
    method text,
    path text,
    resumed_after integer,
    status integer,
    headers jsonb,
    ending text,
    outcome text,
    error_type text,
    record_count integer,
    digest text
);


ALTER TABLE journal.facts_21261219_000000 OWNER TO provider_journal_owner;

--
-- Name: migrations; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE journal.migrations OWNER TO provider_journal_owner;

--
-- Name: parts; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.parts (
    attempt_id bigint NOT NULL,
    frame integer NOT NULL,
    index integer NOT NULL,
    purge_after timestamp with time zone NOT NULL,
    payload bytea NOT NULL
);
ALTER TABLE ONLY journal.parts ALTER COLUMN payload SET STORAGE EXTERNAL;


ALTER TABLE journal.parts OWNER TO provider_journal_owner;

--
-- Name: quarantine; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.quarantine (
    id bigint NOT NULL,
    quarantined_at timestamp with time zone DEFAULT now() NOT NULL,
    purge_after timestamp with time zone NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    "offset" bigint NOT NULL,
    produced_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    key bytea,
    value bytea
);


ALTER TABLE journal.quarantine OWNER TO provider_journal_owner;

--
-- Name: quarantine_id_seq; Type: SEQUENCE; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE journal.quarantine ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME journal.quarantine_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: records; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.records (
    purge_after timestamp with time zone NOT NULL,
    attempt_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    delivery_sequence integer NOT NULL,
    record_kind journal.record_kind NOT NULL,
    exchange smallint,
    raw_is_base64 boolean NOT NULL,
    raw_sha256 bytea NOT NULL,
    session_id text,
    run_id text,
    provider_event_id text,
    outer_event_type text,
    inner_event_type text,
    step text,
    provider_time text,
    framing text,
    raw text NOT NULL
)
PARTITION BY LIST (purge_after);


ALTER TABLE journal.records OWNER TO provider_journal_owner;

--
-- Name: records_21261219_000000; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.records_21261219_000000 (
    purge_after timestamp with time zone NOT NULL,
    attempt_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    delivery_sequence integer NOT NULL,
    record_kind journal.record_kind NOT NULL,
    exchange smallint,
    raw_is_base64 boolean NOT NULL,
    raw_sha256 bytea NOT NULL,
    session_id text,
    run_id text,
    provider_event_id text,
    outer_event_type text,
    inner_event_type text,
    step text,
    provider_time text,
    framing text,
    raw text NOT NULL
);


ALTER TABLE journal.records_21261219_000000 OWNER TO provider_journal_owner;

--
-- Name: runs; Type: TABLE; Schema: journal; Owner: provider_journal_owner
--

CREATE TABLE journal.runs (
    id bigint NOT NULL,
    tenant_id text NOT NULL,
    processing_run_id text NOT NULL,
    source_message_id text NOT NULL,
    replay_id text,
    opened_at timestamp with time zone NOT NULL,
    retain_until timestamp with time zone NOT NULL,
    purge_after timestamp with time zone NOT NULL,
    CONSTRAINT runs_check CHECK ((purge_after >= retain_until))
);


ALTER TABLE journal.runs OWNER TO provider_journal_owner;

--
-- Name: runs_id_seq; Type: SEQUENCE; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE journal.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME journal.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: facts_21261219_000000; Type: TABLE ATTACH; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.facts ATTACH PARTITION journal.facts_21261219_000000 FOR VALUES IN ('2126-12-19 00:00:00+00');


--
-- Name: records_21261219_000000; Type: TABLE ATTACH; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.records ATTACH PARTITION journal.records_21261219_000000 FOR VALUES IN ('2126-12-19 00:00:00+00');


--
-- Data for Name: attempts; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--

INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (1, 1, '2026-12-25 14:42:20.124043+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 1, '\xf2ebc94dac5e6e2ab809c44e0602afd0', 'hotel-7', 'PARSING', 'run-fda334-parsing', 'run-fda334-parsing-call-1', '{[0,12)}');
INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (2, 1, '2026-12-25 14:42:22.686751+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 2, '\x14ede8e63336bdede532bd90f0da496a', 'hotel-7', 'PARSING', 'run-fda334-parsing', 'run-fda334-parsing-call-2', '{[0,7)}');
INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (3, 1, '2026-12-25 14:42:23.968224+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 1, '\x1feddab9a792da91e0ea6ae0abe2b160', 'hotel-7', 'BOOKING', 'run-fda334-booking', 'run-fda334-booking-call-1', '{[0,2)}');
INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (4, 1, '2026-12-25 14:42:25.010153+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 2, '\x50888a5b268e86d2f0a6c4497155d459', 'hotel-7', 'BOOKING', 'run-fda334-booking', 'run-fda334-booking-call-2', '{[0,4)}');
INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (5, 1, '2026-12-25 14:42:25.519639+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 3, '\x3f29ab6d6a0a652edf26175c5f679f9f', 'hotel-7', 'BOOKING', 'run-fda334-booking', 'run-fda334-booking-call-3', '{[0,3)}');
INSERT INTO journal.attempts OVERRIDING SYSTEM VALUE VALUES (6, 1, '2026-12-25 14:42:26.024158+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00', 1, '\x5fae23baf725ff3df1684a585f1d498f', 'hotel-7', 'ODD BYTES', 'e1', 'i1', '{[0,2)}');


--
-- Data for Name: facts_21261219_000000; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--

INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 0, 0, 'OPENED', '2026-12-25 14:42:20.124043+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:20.289067+00', 1, 'POST', '/v1/sessions', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:20.292411+00', 1, NULL, NULL, NULL, 201, '{"date": "Fri, 25 Dec 2026 14:42:20 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:20.293387+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:20.29632+00', 2, 'POST', '/v1/sessions/s1/runs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:20.299385+00', 2, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:20 GMT", "content-type": "text/event-stream", "content-location": "/v1/sessions/s1/runs/r1"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 11, 0, 'EXCHANGE_ENDED', '2026-12-25 14:42:22.669988+00', 2, NULL, NULL, NULL, NULL, NULL, 'TIMED_OUT', NULL, 'DeadlineExceeded', NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 11, 1, 'REQUEST_SENT', '2026-12-25 14:42:22.670658+00', 3, 'GET', '/v1/sessions/s1/runs/r1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 11, 2, 'RESPONSE_STARTED', '2026-12-25 14:42:22.673318+00', 3, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:22 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 11, 3, 'EXCHANGE_ENDED', '2026-12-25 14:42:22.673877+00', 3, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, 11, 4, 'CLOSED', '2026-12-25 14:42:22.674364+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'TIMED_OUT', 'RunTimedOut', 14, 'v1:46b0f2eeb25894d95fa6dcb43560c8237921d7c962f11d3c44585e1630f504c7');
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 0, 0, 'OPENED', '2026-12-25 14:42:22.686751+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:22.703896+00', 1, 'POST', '/v1/sessions', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:22.706378+00', 1, NULL, NULL, NULL, 201, '{"date": "Fri, 25 Dec 2026 14:42:22 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:22.706771+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:22.707427+00', 2, 'POST', '/v1/sessions/s2/runs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:22.709214+00', 2, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:22 GMT", "content-type": "text/event-stream", "content-location": "/v1/sessions/s2/runs/r2"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 4, 0, 'EXCHANGE_ENDED', '2026-12-25 14:42:23.429744+00', 2, NULL, NULL, NULL, NULL, NULL, 'BROKEN', NULL, 'RemoteProtocolError', NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 4, 1, 'REQUEST_SENT', '2026-12-25 14:42:23.430186+00', 3, 'GET', '/v1/sessions/s2/runs/r2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 4, 2, 'RESPONSE_STARTED', '2026-12-25 14:42:23.432078+00', 3, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:23 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 4, 3, 'EXCHANGE_ENDED', '2026-12-25 14:42:23.432566+00', 3, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 5, 0, 'REQUEST_SENT', '2026-12-25 14:42:23.599663+00', 4, 'GET', '/v1/sessions/s2/runs/r2/events', 9, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 5, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:23.601529+00', 4, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:23 GMT", "content-type": "text/event-stream", "content-location": "/v1/sessions/s2/runs/r2"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 6, 0, 'EXCHANGE_ENDED', '2026-12-25 14:42:23.950097+00', 4, NULL, NULL, NULL, NULL, NULL, 'CLOSED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, 6, 1, 'CLOSED', '2026-12-25 14:42:23.950924+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'SUCCEEDED', NULL, 18, 'v1:cb582f708b040f10565b84e536033234cefd31f9be930ab3147b5cafcf71e2a2');
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 0, 0, 'OPENED', '2026-12-25 14:42:23.968224+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:23.984589+00', 1, 'POST', '/v1/sessions', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:23.987748+00', 1, NULL, NULL, NULL, 201, '{"date": "Fri, 25 Dec 2026 14:42:23 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:23.988229+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:23.988932+00', 2, 'POST', '/v1/sessions/s3/runs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:23.990753+00', 2, NULL, NULL, NULL, 429, '{"date": "Fri, 25 Dec 2026 14:42:23 GMT", "retry-after": "1", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 5, 'EXCHANGE_ENDED', '2026-12-25 14:42:23.991104+00', 2, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, 1, 6, 'CLOSED', '2026-12-25 14:42:23.991712+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'FAILED', 'RequestFailed', 2, 'v1:06a5329d8a6cb56cf5319af69f1f1593dbc0e3bde497d21950778f922a72702d');
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 0, 0, 'OPENED', '2026-12-25 14:42:25.010153+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:25.025563+00', 1, 'POST', '/v1/sessions', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:25.027447+00', 1, NULL, NULL, NULL, 201, '{"date": "Fri, 25 Dec 2026 14:42:25 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:25.028113+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:25.028614+00', 2, 'POST', '/v1/sessions/s4/runs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:25.030388+00', 2, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:25 GMT", "content-type": "text/event-stream", "content-location": "/v1/sessions/s4/runs/r3"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 3, 0, 'EXCHANGE_ENDED', '2026-12-25 14:42:25.501542+00', 2, NULL, NULL, NULL, NULL, NULL, 'CLOSED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, 3, 1, 'CLOSED', '2026-12-25 14:42:25.502105+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'FAILED', 'ValidationError', 9, 'v1:2076bc9f15b75f764cf321c5142e47fe00b1b28b7bd1b9b2ef0f1d4fb5f99e72');
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 0, 0, 'OPENED', '2026-12-25 14:42:25.519639+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:25.533328+00', 1, 'POST', '/v1/sessions', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:25.535327+00', 1, NULL, NULL, NULL, 201, '{"date": "Fri, 25 Dec 2026 14:42:25 GMT", "content-type": "application/json"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:25.535701+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:25.536176+00', 2, 'POST', '/v1/sessions/s5/runs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:25.537914+00', 2, NULL, NULL, NULL, 200, '{"date": "Fri, 25 Dec 2026 14:42:25 GMT", "content-type": "text/event-stream", "content-location": "/v1/sessions/s5/runs/r4"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 2, 0, 'EXCHANGE_ENDED', '2026-12-25 14:42:26.008583+00', 2, NULL, NULL, NULL, NULL, NULL, 'CLOSED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, 2, 1, 'CLOSED', '2026-12-25 14:42:26.008952+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'SUCCEEDED', NULL, 9, 'v1:934a340f3a56fe022a46037e6e7036437805534fc9648e615fc7ef71740b6497');
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 0, 0, 'OPENED', '2026-12-25 14:42:26.024158+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 0, 'REQUEST_SENT', '2026-12-25 14:42:26.038628+00', 1, 'GET', '/odd', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 1, 'RESPONSE_STARTED', '2026-12-25 14:42:26.040312+00', 1, NULL, NULL, NULL, 200, '{"content-type": "text/event-stream"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 2, 'EXCHANGE_ENDED', '2026-12-25 14:42:26.041343+00', 1, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 3, 'REQUEST_SENT', '2026-12-25 14:42:26.041896+00', 2, 'GET', '/script/0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 4, 'RESPONSE_STARTED', '2026-12-25 14:42:26.043318+00', 2, NULL, NULL, NULL, 200, '{"content-type": "text/html"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 5, 'EXCHANGE_ENDED', '2026-12-25 14:42:26.043651+00', 2, NULL, NULL, NULL, NULL, NULL, 'COMPLETED', NULL, NULL, NULL, NULL);
INSERT INTO journal.facts_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, 1, 6, 'CLOSED', '2026-12-25 14:42:26.04429+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'SUCCEEDED', NULL, 5, 'v1:067abfa5c6e56a89c29ca94f04084a2a4bde20589cf550f1db5924eb2888d106');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--

INSERT INTO journal.migrations VALUES (1, '2026-12-25 14:42:17.663781+00');


--
-- Data for Name: parts; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--



--
-- Data for Name: quarantine; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--



--
-- Data for Name: records_21261219_000000; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--

INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.293293+00', 1, 'SESSION_RESPONSE', 1, false, '\x03e8857a98e95df5a1b4f38fad32f2161958e531716a12546c18111f7194b5c1', 's1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"session_id":"s1","simulated":true}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.349863+00', 2, 'PUBLIC_EVENT', 2, false, '\x95c5aedfc06cc10f61b8f95df135061dc03f950cc9787f70667947b37fd9c907', 's1', 'r1', '1', 'trace', 'run.started', NULL, '2026-12-25T14:42:20.348+00:00', 'id: 1
event: trace
data: %s

', '{"type":"run.started","session_id":"s1","run_id":"r1","time":"2026-12-25T14:42:20.348+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.400082+00', 3, 'PUBLIC_EVENT', 2, false, '\x5d4c9d3868cfc966ca3d50a1aadedfeef686803a453833e432c5adb0c1a655b5', 's1', 'r1', '2', 'trace', 'tool.started', 'read_email', '2026-12-25T14:42:20.398+00:00', 'id: 2
event: trace
data: %s

', '{"type":"tool.started","step":"read_email","session_id":"s1","run_id":"r1","time":"2026-12-25T14:42:20.398+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.599637+00', 4, 'PUBLIC_EVENT', 2, false, '\xf825b98ddcdfad0e1471d5904f6840e4307be574860fc21ecbe99abbdec637d6', 's1', 'r1', '3', 'trace', 'tool.completed', 'read_email', '2026-12-25T14:42:20.598+00:00', 'id: 3
event: trace
data: %s

', '{"type":"tool.completed","step":"read_email","session_id":"s1","run_id":"r1","time":"2026-12-25T14:42:20.598+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.599956+00', 5, 'PUBLIC_EVENT', 2, false, '\x6f63fb592c9a27b40654d870add4a9ac72177b0230d4a2615116a03715667319', 's1', 'r1', '4', 'trace', 'tool.started', 'lookup_guest_profile', '2026-12-25T14:42:20.598+00:00', 'id: 4
event: trace
data: %s

', '{"type":"tool.started","step":"lookup_guest_profile","session_id":"s1","run_id":"r1","time":"2026-12-25T14:42:20.598+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:20.849781+00', 6, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:21.100181+00', 7, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:21.350365+00', 8, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:21.600644+00', 9, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:21.850846+00', 10, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:22.101246+00', 11, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:22.351493+00', 12, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:22.601765+00', 13, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's1', 'r1', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 1, '2026-12-25 14:42:22.67383+00', 14, 'RUN_SNAPSHOT', 3, false, '\xbfba9eccd2e1fcc2de0aa303ae868a886c83676bdbc66d8a4dd4d7f7a555331d', 's1', 'r1', NULL, NULL, 'running', 'lookup_guest_profile', '2026-12-25T14:42:22.672+00:00', NULL, '{"status":"running","step":"lookup_guest_profile","session_id":"s1","run_id":"r1","time":"2026-12-25T14:42:22.672+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:22.70673+00', 1, 'SESSION_RESPONSE', 1, false, '\xb88cfa906dfc0fdcf066d594257d605df79ff4d3b8ad8334b4f6e324ec1a2cdb', 's2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"session_id":"s2","simulated":true}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:22.75968+00', 2, 'PUBLIC_EVENT', 2, false, '\x5ec52f721e7a9145710ae6af56c0997c085c33f852686abc2e3633a1c9171ec7', 's2', 'r2', '1', 'trace', 'run.started', NULL, '2026-12-25T14:42:22.758+00:00', 'id: 1
event: trace
data: %s

', '{"type":"run.started","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:22.758+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:22.809322+00', 3, 'PUBLIC_EVENT', 2, false, '\xc3f3e0a4d7038e283c9b5eadeaa20c66c0071afbc908f0823eb8c336bcd041db', 's2', 'r2', '2', 'trace', 'tool.started', 'read_email', '2026-12-25T14:42:22.808+00:00', 'id: 2
event: trace
data: %s

', '{"type":"tool.started","step":"read_email","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:22.808+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.009354+00', 4, 'PUBLIC_EVENT', 2, false, '\xa3db0d9eb0bf1f72acd4c5600b71bd4cb3643da3357c5cc5f7d044ea84ee08cf', 's2', 'r2', '3', 'trace', 'tool.completed', 'read_email', '2026-12-25T14:42:23.008+00:00', 'id: 3
event: trace
data: %s

', '{"type":"tool.completed","step":"read_email","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.008+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.009548+00', 5, 'PUBLIC_EVENT', 2, false, '\x629c0c2a947799960ffb7baec8f08cdb045b5e01504807b86857518c75978c81', 's2', 'r2', '4', 'trace', 'tool.started', 'lookup_guest_profile', '2026-12-25T14:42:23.008+00:00', 'id: 4
event: trace
data: %s

', '{"type":"tool.started","step":"lookup_guest_profile","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.008+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.259561+00', 6, 'STREAM_FRAGMENT', 2, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's2', 'r2', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.309237+00', 7, 'PUBLIC_EVENT', 2, false, '\x4ee65edb9a636c8f8f6e087aa3da1068e2ac2fc720889710b207218a3e56bb18', 's2', 'r2', '5', 'trace', 'tool.completed', 'lookup_guest_profile', '2026-12-25T14:42:23.308+00:00', 'id: 5
event: trace
data: %s

', '{"type":"tool.completed","step":"lookup_guest_profile","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.308+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.36919+00', 8, 'PUBLIC_EVENT', 2, false, '\x1616df8551cca2cf86b63c974c057dddb0e751d066ca11fa92608dff389cb9d0', 's2', 'r2', '6', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.368+00:00', 'id: 6
event: message
data: %s

', '{"type":"message.delta","text":"{\"guest\": \"Example Ltd\", ","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.368+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.429442+00', 9, 'PUBLIC_EVENT', 2, false, '\x7b9e8c1a99c38f456d72fe2f880f9580d8b2e1567d9de1aa71102430f6ce85ee', 's2', 'r2', '7', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.428+00:00', 'id: 7
event: message
data: %s

', '{"type":"message.delta","text":"\"arrival\": \"2027-03-14\", ","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.428+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.432526+00', 10, 'RUN_SNAPSHOT', 3, false, '\x74e2a17f23178480a80ed11854ecbbe97af34af7c9e7869c9dfbdbb0715cab33', 's2', 'r2', NULL, NULL, 'running', NULL, '2026-12-25T14:42:23.431+00:00', NULL, '{"status":"running","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.431+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.602104+00', 11, 'PUBLIC_EVENT', 4, false, '\x1616df8551cca2cf86b63c974c057dddb0e751d066ca11fa92608dff389cb9d0', 's2', 'r2', '6', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.368+00:00', 'id: 6
event: message
data: %s

', '{"type":"message.delta","text":"{\"guest\": \"Example Ltd\", ","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.368+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.602354+00', 12, 'PUBLIC_EVENT', 4, false, '\x7b9e8c1a99c38f456d72fe2f880f9580d8b2e1567d9de1aa71102430f6ce85ee', 's2', 'r2', '7', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.428+00:00', 'id: 7
event: message
data: %s

', '{"type":"message.delta","text":"\"arrival\": \"2027-03-14\", ","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.428+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.852719+00', 13, 'STREAM_FRAGMENT', 4, false, '\x20636d5878dba44e65c292353163c272897bdabc9f5bb21af7abd2b60eead596', 's2', 'r2', NULL, NULL, NULL, NULL, NULL, NULL, ': heartbeat

');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.889281+00', 14, 'PUBLIC_EVENT', 4, false, '\x42b0a71df97e1fb7c30fb430eadc9c89c7317ef7d7da6be8614f727bdba7d350', 's2', 'r2', '8', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.888+00:00', 'id: 8
event: message
data: %s

', '{"type":"message.delta","text":"\"nights\": 3, ","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.888+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.949665+00', 15, 'PUBLIC_EVENT', 4, false, '\x5ce8cf7eee26c78973123d3bf832e9f6822a841867332328b72ebaaccb375a3b', 's2', 'r2', '9', 'message', 'message.delta', NULL, '2026-12-25T14:42:23.948+00:00', 'id: 9
event: message
data: %s

', '{"type":"message.delta","text":"\"adults\": 2}","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.948+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.949901+00', 16, 'PUBLIC_EVENT', 4, false, '\xff873a28baa55bc58e2956e092e07934538338e020573c9faf727ef6e3231f6e', 's2', 'r2', '10', 'message', 'message.final', NULL, '2026-12-25T14:42:23.948+00:00', 'id: 10
event: message
data: %s

', '{"type":"message.final","text":"{\"guest\": \"Example Ltd\", \"arrival\": \"2027-03-14\", \"nights\": 3, \"adults\": 2}","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.948+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.950014+00', 17, 'PUBLIC_EVENT', 4, false, '\xea907262d49bfe955dd6d9027ff5b9068717f68bee97e58644b437570bef8b7b', 's2', 'r2', '11', 'run', 'run.completed', NULL, '2026-12-25T14:42:23.948+00:00', 'id: 11
event: run
data: %s

', '{"type":"run.completed","session_id":"s2","run_id":"r2","time":"2026-12-25T14:42:23.948+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 2, '2026-12-25 14:42:23.950544+00', 18, 'FINAL_ANSWER', NULL, false, '\x3a968df65ab08544093098b669e8d0f4816b752115fe277c97f6dfb6e50a5838', 's2', 'r2', NULL, NULL, NULL, NULL, NULL, NULL, '{"guest": "Example Ltd", "arrival": "2027-03-14", "nights": 3, "adults": 2}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, '2026-12-25 14:42:23.988185+00', 1, 'SESSION_RESPONSE', 1, false, '\xdc67e7e866b7cbee57be31411f035597ed2e9a3202fb76939590da6789acd9c7', 's3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"session_id":"s3","simulated":true}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 3, '2026-12-25 14:42:23.991065+00', 2, 'HTTP_ERROR_RESPONSE', 2, false, '\x3c5e440da2cc231cd9919df6d281140bc43ea47a6e02e041cdcd32d2d94471d3', 's3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"error": {"message": "Too many runs at once."}}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.028052+00', 1, 'SESSION_RESPONSE', 1, false, '\xac1acfa3f37e0993df53f1e128459dc38dd97489d298dd58606dc5caed1dc591', 's4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"session_id":"s4","simulated":true}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.080513+00', 2, 'PUBLIC_EVENT', 2, false, '\x963fa8206e0f7fe568d92e028ad0574e0f8fbf8382f34f1fa29d2eef68382180', 's4', 'r3', '1', 'trace', 'run.started', NULL, '2026-12-25T14:42:25.079+00:00', 'id: 1
event: trace
data: %s

', '{"type":"run.started","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.079+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.130471+00', 3, 'PUBLIC_EVENT', 2, false, '\xd2c75b1b1793a391df10ab578173d29089de8e84d10d75d1d9b76292337113bd', 's4', 'r3', '2', 'trace', 'tool.started', 'check_availability', '2026-12-25T14:42:25.129+00:00', 'id: 2
event: trace
data: %s

', '{"type":"tool.started","step":"check_availability","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.129+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.380672+00', 4, 'PUBLIC_EVENT', 2, false, '\x048c9c407aa6bc85beac2fa0f9f798f6322c24274e53b0019de084d70abf8d6f', 's4', 'r3', '3', 'trace', 'tool.completed', 'check_availability', '2026-12-25T14:42:25.379+00:00', 'id: 3
event: trace
data: %s

', '{"type":"tool.completed","step":"check_availability","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.379+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.44166+00', 5, 'PUBLIC_EVENT', 2, false, '\x6ea428d2a8c9230a6559a564bf861853e0b448613ec4dd72594e604e0fe47c2d', 's4', 'r3', '4', 'message', 'message.delta', NULL, '2026-12-25T14:42:25.439+00:00', 'id: 4
event: message
data: %s

', '{"type":"message.delta","text":"{\"room\": \"double-204\", ","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.439+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.501187+00', 6, 'PUBLIC_EVENT', 2, false, '\xf5ad0fc7b7ee56e0320afa54febce8a1d37b93df12520e7f0bb03379591bf962', 's4', 'r3', '5', 'message', 'message.delta', NULL, '2026-12-25T14:42:25.499+00:00', 'id: 5
event: message
data: %s

', '{"type":"message.delta","text":"\"total_cents\": \"to be confirmed\"}","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.499+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.501374+00', 7, 'PUBLIC_EVENT', 2, false, '\x61079906a524b69b8f2bb13b339cb1bd36a32215cb1e8b304bb65052099e9cc0', 's4', 'r3', '6', 'message', 'message.final', NULL, '2026-12-25T14:42:25.499+00:00', 'id: 6
event: message
data: %s

', '{"type":"message.final","text":"{\"room\": \"double-204\", \"total_cents\": \"to be confirmed\"}","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.499+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.501477+00', 8, 'PUBLIC_EVENT', 2, false, '\x1832b9a060f69fa6fa1f1ed27bfb5225f3023714e28cb146cbb643e3c96a45fb', 's4', 'r3', '7', 'run', 'run.completed', NULL, '2026-12-25T14:42:25.499+00:00', 'id: 7
event: run
data: %s

', '{"type":"run.completed","session_id":"s4","run_id":"r3","time":"2026-12-25T14:42:25.499+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 4, '2026-12-25 14:42:25.501738+00', 9, 'FINAL_ANSWER', NULL, false, '\x9dbc8fef43a5fec6900dd6672f693922d80dc189ce8215082658fc5eaf990a50', 's4', 'r3', NULL, NULL, NULL, NULL, NULL, NULL, '{"room": "double-204", "total_cents": "to be confirmed"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:25.535653+00', 1, 'SESSION_RESPONSE', 1, false, '\xb64c6afa0266cd4096a9f0d4c3c3783838d0c4fccf7f87e1b0ccacf00771feed', 's5', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"session_id":"s5","simulated":true}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:25.5882+00', 2, 'PUBLIC_EVENT', 2, false, '\x5398945428ab39bfdce44dd829aba4ce2f91165bef00303caf08eeeb926addb0', 's5', 'r4', '1', 'trace', 'run.started', NULL, '2026-12-25T14:42:25.587+00:00', 'id: 1
event: trace
data: %s

', '{"type":"run.started","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:25.587+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:25.638243+00', 3, 'PUBLIC_EVENT', 2, false, '\x2e3b064d2fa36b0719ae1a7f1671c4a63d305c52cea2c6c4ccbc96b897d89771', 's5', 'r4', '2', 'trace', 'tool.started', 'check_availability', '2026-12-25T14:42:25.637+00:00', 'id: 2
event: trace
data: %s

', '{"type":"tool.started","step":"check_availability","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:25.637+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:25.888116+00', 4, 'PUBLIC_EVENT', 2, false, '\x007ff239b992c41bd6ade798a58afdc8ea465a42211f2441eb8d0d00627dede0', 's5', 'r4', '3', 'trace', 'tool.completed', 'check_availability', '2026-12-25T14:42:25.887+00:00', 'id: 3
event: trace
data: %s

', '{"type":"tool.completed","step":"check_availability","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:25.887+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:25.948026+00', 5, 'PUBLIC_EVENT', 2, false, '\x0782a34d5575a51b7eb095c6dadcad90e726ad89bc7e722e52a9a3c69d34d6f5', 's5', 'r4', '4', 'message', 'message.delta', NULL, '2026-12-25T14:42:25.947+00:00', 'id: 4
event: message
data: %s

', '{"type":"message.delta","text":"{\"room\": \"double-204\", ","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:25.947+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:26.008258+00', 6, 'PUBLIC_EVENT', 2, false, '\xdf8f1faef5c8d9935cb526bb28596efca610ef612e7e3700da6304dfef0ec999', 's5', 'r4', '5', 'message', 'message.delta', NULL, '2026-12-25T14:42:26.007+00:00', 'id: 5
event: message
data: %s

', '{"type":"message.delta","text":"\"total_cents\": 41700}","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:26.007+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:26.00844+00', 7, 'PUBLIC_EVENT', 2, false, '\x7f368d1f23fe91f146ef4fea75ba8cbee2f1c7cc8f7a2fd63a06acffd32851ab', 's5', 'r4', '6', 'message', 'message.final', NULL, '2026-12-25T14:42:26.007+00:00', 'id: 6
event: message
data: %s

', '{"type":"message.final","text":"{\"room\": \"double-204\", \"total_cents\": 41700}","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:26.007+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:26.00853+00', 8, 'PUBLIC_EVENT', 2, false, '\xc805521644731055d2f35a054a172352b80efda8459ec9a37ae5f00f1f8b6379', 's5', 'r4', '7', 'run', 'run.completed', NULL, '2026-12-25T14:42:26.007+00:00', 'id: 7
event: run
data: %s

', '{"type":"run.completed","session_id":"s5","run_id":"r4","time":"2026-12-25T14:42:26.007+00:00"}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 5, '2026-12-25 14:42:26.008761+00', 9, 'FINAL_ANSWER', NULL, false, '\x61f3349ce7c0a753f397536e56a68a441001cf8ddd47f9b4d10f776f47ce4b43', 's5', 'r4', NULL, NULL, NULL, NULL, NULL, NULL, '{"room": "double-204", "total_cents": 41700}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, '2026-12-25 14:42:26.04106+00', 1, 'PUBLIC_EVENT', 1, true, '\xe9f4f00108096940bd4c440ba56e2927f6c57c3dce9fea1e32ccd902db80f20b', NULL, NULL, '1', 'odd', NULL, NULL, NULL, '%EF%BB%BFid: 1
event: odd
data: %s
data:%s

', 'AP8KMTAwJXM=');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, '2026-12-25 14:42:26.041176+00', 2, 'PUBLIC_EVENT', 1, false, '\xdf46332cd88c0f8921ef6fe270b85931e67880d0f9f9cf4ef458bdae380dcab8', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'data: %s

', '{"room": "房间", "n": 9007199254740993}');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, '2026-12-25 14:42:26.041226+00', 3, 'PUBLIC_EVENT', 1, false, '\x250b03919c28a5959e0b3c91501f80e7f286bd0a4c3819c6e13648f7cf28bdce', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'data: %s

', 'in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts in parts ');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, '2026-12-25 14:42:26.041226+00', 4, 'STREAM_FRAGMENT', 1, false, '\xc4b3ecddf5c607c3feb4331f9f623df781de1aafe7522ee0bfcc0082bd2e7e36', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'data: unfinished');
INSERT INTO journal.records_21261219_000000 VALUES ('2126-12-19 00:00:00+00', 6, '2026-12-25 14:42:26.043545+00', 5, 'HTTP_RESPONSE', 2, false, '\x4b6675aa822f421f30f42348914b4c23f89a86a3312203eaf76704349d0378cf', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '<p>plain');


--
-- Data for Name: runs; Type: TABLE DATA; Schema: journal; Owner: provider_journal_owner
--

INSERT INTO journal.runs OVERRIDING SYSTEM VALUE VALUES (1, 'hotel-7', 'run-fda334', 'mail-fda334', 'replay-fda334', '2026-12-25 14:42:20.124043+00', '2126-12-01 14:42:20.124043+00', '2126-12-19 00:00:00+00');


--
-- Name: attempts_id_seq; Type: SEQUENCE SET; Schema: journal; Owner: provider_journal_owner
--

SELECT pg_catalog.setval('journal.attempts_id_seq', 6, true);


--
-- Name: quarantine_id_seq; Type: SEQUENCE SET; Schema: journal; Owner: provider_journal_owner
--

SELECT pg_catalog.setval('journal.quarantine_id_seq', 1, false);


--
-- Name: runs_id_seq; Type: SEQUENCE SET; Schema: journal; Owner: provider_journal_owner
--

SELECT pg_catalog.setval('journal.runs_id_seq', 6, true);


--
-- Name: attempts attempts_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);


--
-- Name: attempts attempts_tenant_id_execution_id_attempt_key; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.attempts
    ADD CONSTRAINT attempts_tenant_id_execution_id_attempt_key UNIQUE (tenant_id, execution_id, attempt);


--
-- Name: attempts attempts_writer_id_key; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.attempts
    ADD CONSTRAINT attempts_writer_id_key UNIQUE (writer_id);


--
-- Name: facts_21261219_000000 facts_21261219_000000_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.facts_21261219_000000
    ADD CONSTRAINT facts_21261219_000000_pkey PRIMARY KEY (attempt_id, frame, "position");


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: parts parts_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.parts
    ADD CONSTRAINT parts_pkey PRIMARY KEY (attempt_id, frame, index);


--
-- Name: quarantine quarantine_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.quarantine
    ADD CONSTRAINT quarantine_pkey PRIMARY KEY (id);


--
-- Name: quarantine quarantine_topic_partition_offset_produced_at_key; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.quarantine
    ADD CONSTRAINT quarantine_topic_partition_offset_produced_at_key UNIQUE (topic, partition, "offset", produced_at);


--
-- Name: records_21261219_000000 records_21261219_000000_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.records_21261219_000000
    ADD CONSTRAINT records_21261219_000000_pkey PRIMARY KEY (attempt_id, delivery_sequence);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


--
-- Name: runs runs_tenant_id_processing_run_id_key; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.runs
    ADD CONSTRAINT runs_tenant_id_processing_run_id_key UNIQUE (tenant_id, processing_run_id);


--
-- Name: runs runs_tenant_id_replay_id_key; Type: CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.runs
    ADD CONSTRAINT runs_tenant_id_replay_id_key UNIQUE (tenant_id, replay_id);


--
-- Name: attempts_purge_after_idx; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE INDEX attempts_purge_after_idx ON journal.attempts USING btree (purge_after);


--
-- Name: attempts_run_idx; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE INDEX attempts_run_idx ON journal.attempts USING btree (run);


--
-- Name: quarantine_reason_coalesce_coalesce1_idx; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE UNIQUE INDEX quarantine_reason_coalesce_coalesce1_idx ON journal.quarantine USING btree (reason, COALESCE(sha256(key), '\x'::bytea), COALESCE(sha256(value), '\x'::bytea));


--
-- Name: runs_tenant_id_opened_at_id_retain_until_idx; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE INDEX runs_tenant_id_opened_at_id_retain_until_idx ON journal.runs USING btree (tenant_id, opened_at, id, retain_until);


--
-- Name: runs_tenant_id_opened_at_id_retain_until_idx1; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE INDEX runs_tenant_id_opened_at_id_retain_until_idx1 ON journal.runs USING btree (tenant_id, opened_at, id, retain_until) WHERE (replay_id IS NOT NULL);


--
-- Name: runs_tenant_id_source_message_id_opened_at_id_idx; Type: INDEX; Schema: journal; Owner: provider_journal_owner
--

CREATE INDEX runs_tenant_id_source_message_id_opened_at_id_idx ON journal.runs USING btree (tenant_id, source_message_id, opened_at, id);


--
-- Name: facts append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON journal.facts FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: facts_21261219_000000 append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON journal.facts_21261219_000000 FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: parts append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON journal.parts FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: quarantine append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON journal.quarantine FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: records append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON journal.records FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: records_21261219_000000 append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON journal.records_21261219_000000 FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: runs append_only; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON journal.runs FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: attempts kept_until_expired; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER kept_until_expired BEFORE DELETE ON journal.attempts FOR EACH ROW WHEN ((old.purge_after > now())) EXECUTE FUNCTION journal.refuse_change();


--
-- Name: quarantine kept_until_expired; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER kept_until_expired BEFORE DELETE ON journal.quarantine FOR EACH ROW WHEN ((old.purge_after > now())) EXECUTE FUNCTION journal.refuse_change();


--
-- Name: attempts only_progress_changes; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER only_progress_changes BEFORE UPDATE OF id, run, opened_at, retain_until, purge_after, attempt, writer_id, tenant_id, agent_stage, execution_id, invocation_id OR TRUNCATE ON journal.attempts FOR EACH STATEMENT EXECUTE FUNCTION journal.refuse_change();


--
-- Name: attempts progress_only_grows; Type: TRIGGER; Schema: journal; Owner: provider_journal_owner
--

CREATE TRIGGER progress_only_grows BEFORE UPDATE OF frames ON journal.attempts FOR EACH ROW WHEN ((NOT (new.frames @> old.frames))) EXECUTE FUNCTION journal.refuse_change();


--
-- Name: attempts attempts_run_fkey; Type: FK CONSTRAINT; Schema: journal; Owner: provider_journal_owner
--

ALTER TABLE ONLY journal.attempts
    ADD CONSTRAINT attempts_run_fkey FOREIGN KEY (run) REFERENCES journal.runs(id);


--
-- Name: SCHEMA journal; Type: ACL; Schema: -; Owner: provider_journal_owner
--

GRANT USAGE ON SCHEMA journal TO provider_journal_writer;
GRANT USAGE ON SCHEMA journal TO provider_journal_reader;


--
-- Name: FUNCTION admit(writer bytea, tenant text, source_message text, processing_run text, replay text, stage text, execution text, invocation text, attempt_number integer, opened timestamp with time zone, retained_until timestamp with time zone); Type: ACL; Schema: journal; Owner: provider_journal_owner
--

REVOKE ALL ON FUNCTION journal.admit(writer bytea, tenant text, source_message text, processing_run text, replay text, stage text, execution text, invocation text, attempt_number integer, opened timestamp with time zone, retained_until timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION journal.admit(writer bytea, tenant text, source_message text, processing_run text, replay text, stage text, execution text, invocation text, attempt_number integer, opened timestamp with time zone, retained_until timestamp with time zone) TO provider_journal_writer;


--
-- Name: FUNCTION ensure_partitions(purge_after timestamp with time zone); Type: ACL; Schema: journal; Owner: provider_journal_owner
--

REVOKE ALL ON FUNCTION journal.ensure_partitions(purge_after timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION journal.ensure_partitions(purge_after timestamp with time zone) TO provider_journal_writer;


--
-- Name: FUNCTION purge_time(opened_at timestamp with time zone, retain_until timestamp with time zone); Type: ACL; Schema: journal; Owner: provider_journal_owner
--

REVOKE ALL ON FUNCTION journal.purge_time(opened_at timestamp with time zone, retain_until timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION journal.purge_time(opened_at timestamp with time zone, retain_until timestamp with time zone) TO provider_journal_writer;


--
-- Name: FUNCTION refuse_change(); Type: ACL; Schema: journal; Owner: provider_journal_owner
--

REVOKE ALL ON FUNCTION journal.refuse_change() FROM PUBLIC;


--
-- Name: TABLE attempts; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT,INSERT ON TABLE journal.attempts TO provider_journal_writer;
GRANT SELECT ON TABLE journal.attempts TO provider_journal_reader;


--
-- Name: COLUMN attempts.frames; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT UPDATE(frames) ON TABLE journal.attempts TO provider_journal_writer;


--
-- Name: TABLE facts; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT ON TABLE journal.facts TO provider_journal_reader;
GRANT INSERT ON TABLE journal.facts TO provider_journal_writer;


--
-- Name: TABLE migrations; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT ON TABLE journal.migrations TO provider_journal_writer;
GRANT SELECT ON TABLE journal.migrations TO provider_journal_reader;


--
-- Name: TABLE parts; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT,INSERT,DELETE ON TABLE journal.parts TO provider_journal_writer;


--
-- Name: TABLE quarantine; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT INSERT ON TABLE journal.quarantine TO provider_journal_writer;


--
-- Name: TABLE records; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT ON TABLE journal.records TO provider_journal_reader;
GRANT INSERT ON TABLE journal.records TO provider_journal_writer;


--
-- Name: TABLE runs; Type: ACL; Schema: journal; Owner: provider_journal_owner
--

GRANT SELECT,INSERT ON TABLE journal.runs TO provider_journal_writer;
GRANT SELECT ON TABLE journal.runs TO provider_journal_reader;


--
-- PostgreSQL database dump complete
--


