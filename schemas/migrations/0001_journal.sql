-- The journal: runs, their attempts, and each attempt's records and facts.
--
-- Evidence is append-only twice over. No role but the owner may change it, and triggers refuse
-- the owner too. It leaves only when its retention has passed.

DO $$
DECLARE
    role_name text;
BEGIN
    FOREACH role_name IN ARRAY
        ARRAY['provider_journal_owner', 'provider_journal_writer', 'provider_journal_reader']
    LOOP
        BEGIN
            IF to_regrole(role_name) IS NULL THEN
                EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
            END IF;
        EXCEPTION WHEN duplicate_object OR unique_violation THEN
            NULL;  -- Roles span the cluster, and another database's migration was quicker.
        END;
    END LOOP;
    IF NOT pg_has_role('provider_journal_owner', 'USAGE') THEN
        GRANT provider_journal_owner TO CURRENT_USER;
    END IF;
END $$;

CREATE SCHEMA journal AUTHORIZATION provider_journal_owner;
SET LOCAL ROLE provider_journal_owner;

CREATE TABLE journal.migrations (
    version integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

CREATE TYPE journal.record_kind AS ENUM (
    'SESSION_RESPONSE', 'PUBLIC_EVENT', 'RUN_SNAPSHOT', 'HTTP_ERROR_RESPONSE',
    'FINAL_ANSWER', 'HTTP_RESPONSE', 'STREAM_FRAGMENT'
);

-- A run outlives its evidence: after a purge this row is its tombstone.
CREATE TABLE journal.runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id text NOT NULL,
    processing_run_id text NOT NULL,
    source_message_id text NOT NULL,
    replay_id text,
    opened_at timestamptz NOT NULL,
    retain_until timestamptz NOT NULL,
    purge_after timestamptz NOT NULL CHECK (purge_after >= retain_until),
    UNIQUE (tenant_id, processing_run_id),
    UNIQUE (tenant_id, replay_id)
);
-- One for each way of listing runs. With retain_until, tombstones are skipped inside the index.
CREATE INDEX ON journal.runs (tenant_id, opened_at, id, retain_until);
CREATE INDEX ON journal.runs (tenant_id, opened_at, id, retain_until) WHERE replay_id IS NOT NULL;
CREATE INDEX ON journal.runs (tenant_id, source_message_id, opened_at, id);

CREATE TABLE journal.attempts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run bigint NOT NULL REFERENCES journal.runs,
    opened_at timestamptz NOT NULL,
    retain_until timestamptz NOT NULL,
    purge_after timestamptz NOT NULL,
    attempt integer NOT NULL CHECK (attempt >= 1),
    writer_id bytea NOT NULL UNIQUE,
    tenant_id text NOT NULL,
    agent_stage text NOT NULL,
    execution_id text NOT NULL,
    invocation_id text NOT NULL,
    -- The set of committed frame numbers, so a replay is known and a hole stays visible.
    frames int4multirange NOT NULL DEFAULT '{}',
    UNIQUE (tenant_id, execution_id, attempt)
) WITH (fillfactor = 70);  -- Room to rewrite `frames` without touching an index.
CREATE INDEX ON journal.attempts (run);
CREATE INDEX ON journal.attempts (purge_after);

-- Widest columns first, so that no row needs padding.
CREATE TABLE journal.records (
    purge_after timestamptz NOT NULL,
    attempt_id bigint NOT NULL,
    received_at timestamptz NOT NULL,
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
) PARTITION BY LIST (purge_after);

CREATE TABLE journal.facts (
    purge_after timestamptz NOT NULL,
    attempt_id bigint NOT NULL,
    frame integer NOT NULL,
    position integer NOT NULL,  -- within the frame
    kind text NOT NULL,
    at timestamptz NOT NULL,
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
) PARTITION BY LIST (purge_after);

-- Slices of a large frame wait here for the rest, and go when it is committed.
CREATE TABLE journal.parts (
    attempt_id bigint NOT NULL,
    frame integer NOT NULL,
    index integer NOT NULL,
    purge_after timestamptz NOT NULL,
    payload bytea NOT NULL,
    PRIMARY KEY (attempt_id, frame, index)
);
ALTER TABLE journal.parts ALTER payload SET STORAGE EXTERNAL;

-- Messages that could not be decoded or stored, whole.
CREATE TABLE journal.quarantine (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    quarantined_at timestamptz NOT NULL DEFAULT now(),
    purge_after timestamptz NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    "offset" bigint NOT NULL,
    produced_at timestamptz NOT NULL,  -- tells equal offsets apart if the topic is made anew
    reason text NOT NULL,
    key bytea,
    value bytea,
    UNIQUE (topic, partition, "offset", produced_at)
);
-- A message that fails again in the same way, as after a retry, is kept once a day.
CREATE UNIQUE INDEX ON journal.quarantine
    (reason, coalesce(sha256(key), ''), coalesce(sha256(value), ''),
        date_bin('1 day', purge_after, to_timestamp(0)));


CREATE FUNCTION journal.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on %.% is refused: the journal is append-only',
        TG_OP, TG_TABLE_SCHEMA, TG_TABLE_NAME
        USING ERRCODE = 'insufficient_privilege',
              HINT = 'Evidence leaves through `provider-journal purge`, once it has expired.';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal.runs
    EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal.records
    EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal.facts
    EXECUTE FUNCTION journal.refuse_change();

CREATE TRIGGER only_progress_changes
    BEFORE TRUNCATE OR UPDATE OF id, run, opened_at, retain_until, purge_after, attempt, writer_id,
        tenant_id, agent_stage, execution_id, invocation_id
    ON journal.attempts EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER progress_only_grows BEFORE UPDATE OF frames ON journal.attempts
    FOR EACH ROW WHEN (NOT NEW.frames @> OLD.frames) EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER kept_until_expired BEFORE DELETE ON journal.attempts
    FOR EACH ROW WHEN (OLD.purge_after > now()) EXECUTE FUNCTION journal.refuse_change();

CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON journal.parts
    EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON journal.quarantine
    EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER kept_until_expired BEFORE DELETE ON journal.quarantine
    FOR EACH ROW WHEN (OLD.purge_after > now()) EXECUTE FUNCTION journal.refuse_change();


-- The end of retention, rounded up so that runs share partitions. The step is at most a 24th of
-- the retention (a day, for 90 days), which bounds both the overstay and the partitions.
CREATE FUNCTION journal.purge_time(opened_at timestamptz, retain_until timestamptz)
RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT date_bin(step, retain_until, to_timestamp(0)) + step
    FROM (
        SELECT make_interval(secs => coalesce(max(seconds), 1)) AS step
        FROM unnest(ARRAY[10, 60, 600, 3600, 21600, 86400, 604800, 2592000]) AS seconds
        WHERE seconds <= extract(epoch FROM retain_until - opened_at) / 24
    ) AS chosen
$$;

-- Makes records_20270325_000000 and facts_20270325_000000 for that time (UTC), if missing.
-- CREATE ... PARTITION OF would queue behind a long download and stall every writer; ATTACH does not.
CREATE FUNCTION journal.ensure_partitions(purge_after timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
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

-- Creates a writer's attempt, and its run if that is new. Returns NULL, or why it is refused.
CREATE FUNCTION journal.admit(
    writer bytea, tenant text, source_message text, processing_run text, replay text,
    stage text, execution text, invocation text, attempt_number integer,
    opened timestamptz, retained_until timestamptz
) RETURNS text LANGUAGE plpgsql AS $$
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


REVOKE ALL ON ALL FUNCTIONS IN SCHEMA journal FROM PUBLIC;
GRANT USAGE ON SCHEMA journal TO provider_journal_writer, provider_journal_reader;
GRANT SELECT ON journal.migrations, journal.runs, journal.attempts
    TO provider_journal_writer, provider_journal_reader;

GRANT SELECT ON journal.records, journal.facts TO provider_journal_reader;

GRANT INSERT ON journal.runs, journal.attempts, journal.records, journal.facts, journal.quarantine
    TO provider_journal_writer;
GRANT UPDATE (frames) ON journal.attempts TO provider_journal_writer;
GRANT SELECT, INSERT, DELETE ON journal.parts TO provider_journal_writer;
GRANT EXECUTE ON FUNCTION journal.purge_time, journal.ensure_partitions, journal.admit
    TO provider_journal_writer;
