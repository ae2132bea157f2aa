-- Erasure: the evidence of one run, or of one source message, leaves before its time.
--
-- Every release has to honour it, so it is enforced here, in terms that all of them know: an erased
-- run has expired. A worker drops its frames and answers EXPIRED, and a service answers 410.
-- connectors/postgres/erase.py takes the steps in order.

SET LOCAL ROLE provider_journal_owner;

-- The tombstone. It bars its run or source message for ever, stored yet or not.
CREATE TABLE journal.erasures (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id text NOT NULL,
    processing_run_id text,
    source_message_id text,
    erased_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    login text NOT NULL DEFAULT session_user,
    os_user text NOT NULL,  -- as the command reports it
    reason text NOT NULL,
    CHECK (num_nonnulls(processing_run_id, source_message_id) = 1),
    UNIQUE (tenant_id, processing_run_id),
    UNIQUE (tenant_id, source_message_id)
);

-- No foreign key names journal.runs: making one would hold up the workers.
CREATE TABLE journal.erased_attempts (
    attempt_id bigint PRIMARY KEY,
    erasure bigint NOT NULL REFERENCES journal.erasures,
    run bigint NOT NULL,
    record_count bigint NOT NULL,
    digest text,  -- its receipt's, if it had closed
    key_sha256 bytea NOT NULL  -- of its Kafka key, to know its messages even if they are unreadable
);
CREATE INDEX ON journal.erased_attempts (run);
CREATE INDEX ON journal.erased_attempts (key_sha256);

CREATE TRIGGER append_only
    BEFORE DELETE OR TRUNCATE OR UPDATE OF id, tenant_id, processing_run_id, source_message_id,
        erased_at, login, os_user, reason
    ON journal.erasures EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER finished_once BEFORE UPDATE OF finished_at ON journal.erasures
    FOR EACH ROW WHEN (OLD.finished_at IS NOT NULL) EXECUTE FUNCTION journal.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal.erased_attempts
    EXECUTE FUNCTION journal.refuse_change();


-- NULL unless the run or its source message is erased.
CREATE FUNCTION journal.erased_at(tenant text, source_message text, processing_run text)
RETURNS timestamptz LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN least(
        (SELECT erased_at FROM journal.erasures WHERE (tenant_id, processing_run_id) = (tenant, processing_run)),
        (SELECT erased_at FROM journal.erasures WHERE (tenant_id, source_message_id) = (tenant, source_message))
    );
END $$;

-- As before, but for its first check.
CREATE OR REPLACE FUNCTION journal.admit(
    writer bytea, tenant text, source_message text, processing_run text, replay text,
    stage text, execution text, invocation text, attempt_number integer,
    opened timestamptz, retained_until timestamptz
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    its_run journal.runs;
    holder bytea;
BEGIN
    IF journal.erased_at(tenant, source_message, processing_run) IS NOT NULL THEN
        RETURN 'EXPIRED';
    END IF;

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


-- The tenant, source message and run at the head of a frame (schemas/frame.avsc), or NULL.
-- What follows them may be damaged, or of a schema that no worker here knows.
CREATE FUNCTION journal.ids_in(message bytea) RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    head bytea := substr(message, 1, 4096);
    place integer := 26;  -- past the marker, the fingerprint and the writer's id
    field text;
    number bigint;
    shift integer;
    ids text[];
BEGIN
    IF substr(head, 1, 2) <> '\xc301'::bytea THEN
        RETURN NULL;
    END IF;
    FOREACH field IN ARRAY '{number, records_before, has_reply, reply, id, id, id}'::text[] LOOP
        CONTINUE WHEN field = 'reply' AND number = 0;
        number := 0;
        FOR shift IN 0..28 BY 7 LOOP  -- a zigzag varint
            number := number | ((get_byte(head, place) & 127)::bigint << shift);
            place := place + 1;
            EXIT WHEN get_byte(head, place - 1) < 128;
        END LOOP;
        IF field = 'id' THEN
            ids := ids || convert_from(substr(head, place + 1, (number / 2)::integer), 'UTF8');
            place := place + number / 2;
        END IF;
    END LOOP;
    RETURN ids;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

-- The hash of a message's key, unless its head is sound and so says better whose it is.
CREATE FUNCTION journal.telling_key(key bytea, ids text[]) RETURNS bytea LANGUAGE sql STABLE
RETURN CASE WHEN position(convert_to(ids[1] || E'\n', 'UTF8') IN key) = 1 THEN NULL ELSE sha256(key) END;

-- As message_key in schemas/frames.py makes it.
CREATE FUNCTION journal.key_sha256(tenant text, execution text, attempt integer) RETURNS bytea
LANGUAGE sql STABLE RETURN sha256(convert_to(concat_ws(E'\n', tenant, execution, attempt), 'UTF8'));

CREATE FUNCTION journal.is_of_erased(key bytea, value bytea) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids text[] := journal.ids_in(value);
    key_hash bytea := journal.telling_key(key, ids);
BEGIN
    RETURN journal.erased_at(ids[1], ids[2], ids[3]) IS NOT NULL
        OR EXISTS (SELECT FROM journal.erased_attempts WHERE key_sha256 = key_hash);
END $$;

CREATE FUNCTION journal.drop_if_erased() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN CASE WHEN NOT journal.is_of_erased(NEW.key, NEW.value) THEN NEW END;
END $$;


-- The steps. Each is one statement for its caller, so a command that freezes holds no lock, and
-- each touches only what a tombstone covers. Only they get past the append-only triggers.
CREATE OR REPLACE FUNCTION journal.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_user = 'provider_journal_owner' AND current_setting('journal.erasing', true) = 'on'
        AND TG_TABLE_NAME NOT IN ('erasures', 'erased_attempts')
    THEN
        RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
    END IF;
    RAISE EXCEPTION '% on %.% is refused: the journal is append-only',
        TG_OP, TG_TABLE_SCHEMA, TG_TABLE_NAME
        USING ERRCODE = 'insufficient_privilege',
              HINT = 'Evidence leaves through `provider-journal purge` or `provider-journal erase`.';
END $$;

-- Lifts the triggers until the transaction ends. Returns when the run was erased.
CREATE FUNCTION journal.allow_erasing(run bigint) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    erased timestamptz := (
        SELECT journal.erased_at(tenant_id, source_message_id, processing_run_id)
        FROM journal.runs WHERE id = run
    );
BEGIN
    IF erased IS NULL THEN
        RAISE EXCEPTION 'run % has no tombstone', run USING ERRCODE = 'insufficient_privilege';
    END IF;
    PERFORM set_config('journal.erasing', 'on', true);
    RETURN erased;
END $$;

-- From now on no service lists or opens the run.
CREATE FUNCTION journal.expire_run(run bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    erased timestamptz := journal.allow_erasing(run);
BEGIN
    UPDATE journal.runs SET retain_until = erased WHERE id = run AND retain_until > erased;
END $$;

-- From now on no worker adds to the attempt, however long ago its transaction began.
CREATE FUNCTION journal.expire_attempt(its_run bigint, its_id bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM journal.allow_erasing(its_run);
    UPDATE journal.attempts SET retain_until = to_timestamp(0) WHERE (run, id) = (its_run, its_id);
END $$;

-- The table that holds a run's records or facts, or NULL once it is purged. It is found by name,
-- as a purge that was stopped can have left it detached.
CREATE FUNCTION journal.partition_of(parent text, purge_after timestamptz) RETURNS regclass
LANGUAGE sql STABLE
RETURN to_regclass('journal.' || parent || to_char(purge_after AT TIME ZONE 'UTC', '_YYYYMMDD_HH24MISS'));

-- What a tombstone says of an attempt.
CREATE FUNCTION journal.summary_of(attempt journal.attempts, OUT record_count bigint, OUT digest text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    records regclass := journal.partition_of('records', attempt.purge_after);
    facts regclass := journal.partition_of('facts', attempt.purge_after);
BEGIN
    record_count := 0;
    IF records IS NOT NULL THEN
        EXECUTE format('SELECT count(*) FROM %s WHERE attempt_id = $1', records)
        INTO record_count USING attempt.id;
    END IF;
    IF facts IS NOT NULL THEN  -- A writer chooses the text, so only a real digest is kept.
        EXECUTE format('SELECT min(digest) FROM %s WHERE attempt_id = $1 AND digest ~ $2', facts)
        INTO digest USING attempt.id, '^v\d{1,4}:[0-9a-f]{64}$';
    END IF;
END $$;

-- For an attempt that has expired. Its own row goes last, as that is the only one that a worker
-- can be waiting for, and takes the attempt's terms with it.
CREATE FUNCTION journal.erase_attempt(erasure bigint, its_id bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it journal.attempts;
    holder regclass;
BEGIN
    SELECT * INTO it FROM journal.attempts WHERE id = its_id;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    PERFORM journal.allow_erasing(it.run);
    INSERT INTO journal.erased_attempts
    SELECT it.id, erasure, it.run, record_count, digest,
        journal.key_sha256(it.tenant_id, it.execution_id, it.attempt)
    FROM journal.summary_of(it)
    ON CONFLICT DO NOTHING;
    FOREACH holder IN ARRAY ARRAY[
        journal.partition_of('records', it.purge_after), journal.partition_of('facts', it.purge_after),
        'journal.parts'::regclass
    ] LOOP
        CONTINUE WHEN holder IS NULL;
        EXECUTE format('DELETE FROM %s WHERE attempt_id = $1', holder) USING it.id;
    END LOOP;
    DELETE FROM journal.attempts WHERE id = it.id;
END $$;

CREATE FUNCTION journal.erase_quarantined(its_id bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('journal.erasing', 'on', true);
    DELETE FROM journal.quarantine WHERE id = its_id AND journal.is_of_erased(key, value);
END $$;


REVOKE ALL ON ALL FUNCTIONS IN SCHEMA journal FROM PUBLIC;
GRANT EXECUTE ON FUNCTION journal.erased_at TO provider_journal_writer, provider_journal_reader;

-- Last, since a worker that has a message to set aside waits from here to the commit.
CREATE TRIGGER drop_if_erased BEFORE INSERT ON journal.quarantine
    FOR EACH ROW EXECUTE FUNCTION journal.drop_if_erased();
