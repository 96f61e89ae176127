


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


CREATE SCHEMA dbos;



CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_now BIGINT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN

    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;

    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_now := EXTRACT(epoch FROM now()) * 1000;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;

    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        created_at, updated_at, recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_now, v_now, v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;

    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs, retention_timestamp
    ) VALUES (
        v_workflow_id, v_serialized_inputs, v_now
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;

    RETURN v_workflow_id;

EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;



CREATE FUNCTION dbos.notifications_function() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    payload text := NEW.destination_uuid || '::' || NEW.topic;
BEGIN
    PERFORM pg_notify('dbos_notifications_channel', payload);
    RETURN NEW;
END;
$$;



CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;


CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint NOT NULL,
    application_name text
);



CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);



CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);



CREATE TABLE dbos.notifications (
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint NOT NULL,
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);



CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);



CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);



CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);



CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);



CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);



CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);



CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);



CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text
);



CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text
);



CREATE TABLE public.fixpoint_audit (
    seq bigint NOT NULL,
    line text NOT NULL
);



CREATE TABLE public.fixpoint_batches (
    deployment text NOT NULL,
    name text NOT NULL,
    undo bigint NOT NULL,
    owner text NOT NULL,
    worker text NOT NULL,
    failed bigint NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_callbacks (
    deployment text NOT NULL,
    number bigint NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_deployments (
    id text NOT NULL,
    seq bigint NOT NULL,
    root text NOT NULL,
    application text NOT NULL,
    environment text NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    finished bigint DEFAULT 0 NOT NULL,
    record text NOT NULL,
    job text NOT NULL,
    status text DEFAULT ''::text NOT NULL,
    artifact text DEFAULT ''::text NOT NULL,
    ended bigint DEFAULT 0 NOT NULL
);



CREATE TABLE public.fixpoint_drift (
    place text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_events (
    seq bigint NOT NULL,
    deployment text NOT NULL,
    name text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_freezes (
    name text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_learnt (
    deployment text NOT NULL,
    host text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_logs (
    seq bigint NOT NULL,
    deployment text NOT NULL,
    root text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_passwords (
    place text NOT NULL,
    path text NOT NULL,
    sealed text NOT NULL
);



CREATE TABLE public.fixpoint_pending (
    place text NOT NULL,
    host text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_plans (
    deployment text NOT NULL,
    batch text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_pruned (
    id text NOT NULL,
    status text NOT NULL
);



CREATE TABLE public.fixpoint_readings (
    deployment text NOT NULL,
    taken bigint NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_schedules (
    name text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_schema (
    version bigint NOT NULL
);



CREATE TABLE public.fixpoint_sessions (
    hash text NOT NULL,
    data bytea NOT NULL,
    expires bigint NOT NULL
);



CREATE TABLE public.fixpoint_turns (
    seq bigint NOT NULL,
    application text NOT NULL,
    environment text NOT NULL,
    owner text NOT NULL
);



CREATE TABLE public.fixpoint_uploads (
    sha256 text NOT NULL,
    part bigint NOT NULL,
    saved bigint NOT NULL,
    data bytea NOT NULL
);



CREATE TABLE public.fixpoint_workers (
    id text NOT NULL,
    expires bigint NOT NULL
);



COPY dbos.application_versions (version_id, version_name, version_timestamp, created_at, application_name) FROM stdin;
d9f3fd65-0284-4d3f-b6d7-61a690e5b43e	1	1798682658897	1798682658897	fixpoint
\.



COPY dbos.dbos_migrations (version) FROM stdin;
130
\.



COPY dbos.event_dispatch_kv (service_name, workflow_fn_name, key, value, update_seq, update_time) FROM stdin;
\.



COPY dbos.notifications (destination_uuid, topic, message, created_at_epoch_ms, message_uuid, serialization, consumed, consumed_by_function_id) FROM stdin;
\.



COPY dbos.operation_outputs (workflow_uuid, function_id, function_name, output, error, child_workflow_id, started_at_epoch_ms, completed_at_epoch_ms, serialization, application_name, retention_timestamp) FROM stdin;
one	0	after	e30=	\N	\N	1798682658947	1798682658950	DBOS_JSON	fixpoint	1798682658950
one	1	rule	__DBOS_NIL	\N	\N	1798682658952	1798682658953	DBOS_JSON	fixpoint	1798682658954
one	2	requires	e30=	\N	\N	1798682658954	1798682658954	DBOS_JSON	fixpoint	1798682658955
one	3	turn one	e30=	\N	\N	1798682658955	1798682658965	DBOS_JSON	fixpoint	1798682658966
one	4	start	e30=	\N	\N	1798682658967	1798682659000	DBOS_JSON	fixpoint	1798682659000
one	5	stage all	e30=	\N	\N	1798682659005	1798682659010	DBOS_JSON	fixpoint	1798682659010
one	6	batch all#1 of one	e30=	\N	\N	1798682659012	1798682659129	DBOS_JSON	fixpoint	1798682659129
one	7	batch all#2 of one	e30=	\N	\N	1798682659140	1798682659232	DBOS_JSON	fixpoint	1798682659232
one	8	post-test	e30=	\N	\N	1798682659233	1798682659234	DBOS_JSON	fixpoint	1798682659235
one	9	finish	dHJ1ZQ==	\N	\N	1798682659235	1798682659250	DBOS_JSON	fixpoint	1798682659251
two	0	after	e30=	\N	\N	1798682659466	1798682659483	DBOS_JSON	fixpoint	1798682659483
two	1	rule	__DBOS_NIL	\N	\N	1798682659488	1798682659492	DBOS_JSON	fixpoint	1798682659492
two	2	requires	e30=	\N	\N	1798682659496	1798682659497	DBOS_JSON	fixpoint	1798682659497
two	3	turn two	e30=	\N	\N	1798682659499	1798682659506	DBOS_JSON	fixpoint	1798682659507
two	4	start	e30=	\N	\N	1798682659507	1798682659520	DBOS_JSON	fixpoint	1798682659520
two	5	stage all	e30=	\N	\N	1798682659523	1798682659531	DBOS_JSON	fixpoint	1798682659532
two	6	batch all#1 of two	e30=	\N	\N	1798682659532	1798682659624	DBOS_JSON	fixpoint	1798682659624
two	7	batch all#2 of two	e30=	\N	\N	1798682659625	1798682659736	DBOS_JSON	fixpoint	1798682659737
two	8	post-test	e30=	\N	\N	1798682659740	1798682659741	DBOS_JSON	fixpoint	1798682659742
two	9	finish	dHJ1ZQ==	\N	\N	1798682659748	1798682659765	DBOS_JSON	fixpoint	1798682659765
bad	0	after	e30=	\N	\N	1798682659985	1798682659986	DBOS_JSON	fixpoint	1798682659987
bad	1	rule	__DBOS_NIL	\N	\N	1798682659988	1798682659992	DBOS_JSON	fixpoint	1798682659992
bad	2	requires	e30=	\N	\N	1798682659993	1798682659993	DBOS_JSON	fixpoint	1798682659994
bad	3	turn bad	e30=	\N	\N	1798682659993	1798682659999	DBOS_JSON	fixpoint	1798682660000
bad	4	start	e30=	\N	\N	1798682660000	1798682660012	DBOS_JSON	fixpoint	1798682660012
bad	5	stage all	e30=	\N	\N	1798682660012	1798682660015	DBOS_JSON	fixpoint	1798682660015
bad	6	batch all#1 of bad	eyJzdGF0dXMiOiJmYWlsZWQiLCJkZXRhaWwiOiJiYXRjaCBhbGwjMTogdGhlIHBsYXlib29rIGZhaWxlZCBvbiB3ZWIxIn0=	\N	\N	1798682660015	1798682660088	DBOS_JSON	fixpoint	1798682660088
bad	7	finish	dHJ1ZQ==	\N	\N	1798682660088	1798682660090	DBOS_JSON	fixpoint	1798682660090
two.dry-run.plan	0	after	e30=	\N	\N	1798682660240	1798682660243	DBOS_JSON	fixpoint	1798682660243
two.dry-run.plan	1	start	e30=	\N	\N	1798682660243	1798682660249	DBOS_JSON	fixpoint	1798682660250
two.dry-run.plan	2	stage all	e30=	\N	\N	1798682660250	1798682660255	DBOS_JSON	fixpoint	1798682660256
two.dry-run.plan	3	batch all#1 of two.dry-run.plan	e30=	\N	\N	1798682660256	1798682660329	DBOS_JSON	fixpoint	1798682660330
two.dry-run.plan	4	batch all#2 of two.dry-run.plan	e30=	\N	\N	1798682660330	1798682660435	DBOS_JSON	fixpoint	1798682660435
two.dry-run.plan	5	post-test	e30=	\N	\N	1798682660440	1798682660444	DBOS_JSON	fixpoint	1798682660445
two.dry-run.plan	6	finish	dHJ1ZQ==	\N	\N	1798682660447	1798682660455	DBOS_JSON	fixpoint	1798682660456
waiting	0	after	e30=	\N	\N	1798682661015	1798682661025	DBOS_JSON	fixpoint	1798682661026
waiting	1	rule	eyJuYW1lIjoicHJvZCIsImVudmlyb25tZW50cyI6WyJwcm9kIl0sImFwcHJvdmFscyI6eyJyZXF1aXJlZCI6MSwiYWxsb3dfc2VsZiI6dHJ1ZSwidGltZW91dCI6MzE1MzYwMDAwMDAwMDAwMDAwMH0sInBsYW4iOiJyZXF1aXJlZCJ9	\N	\N	1798682661032	1798682661033	DBOS_JSON	fixpoint	1798682661033
waiting	2	requires	e30=	\N	\N	1798682661036	1798682661037	DBOS_JSON	fixpoint	1798682661037
killed	0	after	e30=	\N	\N	1798682662563	1798682662565	DBOS_JSON	fixpoint	1798682662565
killed	1	rule	__DBOS_NIL	\N	\N	1798682662565	1798682662567	DBOS_JSON	fixpoint	1798682662568
killed	2	requires	e30=	\N	\N	1798682662568	1798682662572	DBOS_JSON	fixpoint	1798682662572
killed	3	turn killed	e30=	\N	\N	1798682662572	1798682662574	DBOS_JSON	fixpoint	1798682662575
killed	4	start	e30=	\N	\N	1798682662575	1798682662600	DBOS_JSON	fixpoint	1798682662601
killed	5	stage all	e30=	\N	\N	1798682662601	1798682662610	DBOS_JSON	fixpoint	1798682662611
killed	6	batch all#1 of killed	e30=	\N	\N	1798682662616	1798682662934	DBOS_JSON	fixpoint	1798682662935
\.



COPY dbos.queues (queue_id, name, concurrency, worker_concurrency, rate_limit_max, rate_limit_period_sec, priority_enabled, partition_queue, polling_interval_sec, created_at, updated_at, application_name, partition_concurrency, partition_worker_concurrency, partition_rate_limit_max, partition_rate_limit_period_sec) FROM stdin;
f9c1d7cc-ba20-4600-9fc4-7ddee645b0e2	worker-mtnceygldjvd	\N	\N	\N	\N	f	f	0.1	1798682658890	1798682658890	fixpoint	\N	\N	\N	\N
\.



COPY dbos.streams (workflow_uuid, key, value, "offset", function_id, serialization) FROM stdin;
\.



COPY dbos.workflow_events (workflow_uuid, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_events_history (workflow_uuid, function_id, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_input (workflow_uuid, inputs, retention_timestamp) FROM stdin;
one	Im9uZSI=	1798682658939
two	InR3byI=	1798682659463
bad	ImJhZCI=	1798682659973
two.dry-run.plan	InR3by5kcnktcnVuLnBsYW4i	1798682660238
waiting	IndhaXRpbmci	1798682661011
killed	ImtpbGxlZCI=	1798682662557
\.



COPY dbos.workflow_output (workflow_uuid, output, error, retention_timestamp) FROM stdin;
one	dHJ1ZQ==		1798682659256
two	dHJ1ZQ==		1798682659766
bad	dHJ1ZQ==		1798682660091
two.dry-run.plan	dHJ1ZQ==		1798682660460
\.



COPY dbos.workflow_schedules (schedule_id, schedule_name, workflow_name, workflow_class_name, schedule, status, context, last_fired_at, automatic_backfill, cron_timezone, queue_name, application_name) FROM stdin;
\.



COPY dbos.workflow_status (workflow_uuid, status, name, authenticated_user, assumed_role, authenticated_roles, request, output, error, executor_id, created_at, updated_at, application_version, application_id, class_name, config_name, recovery_attempts, queue_name, workflow_timeout_ms, workflow_deadline_epoch_ms, inputs, started_at_epoch_ms, deduplication_id, priority, queue_partition_key, forked_from, owner_xid, parent_workflow_id, serialization, delay_until_epoch_ms, was_forked_from, rate_limited, completed_at, attributes, schedule_name, debounce_deadline_epoch_ms, is_debounced, application_name, creator_xid, suspend_key) FROM stdin;
one	SUCCESS	deploy			null	\N	\N	\N	mtnceygldjvd	1798682658939	1798682659256	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798682659256	\N	\N	\N	f	fixpoint	4d7af4a9-aad5-4b34-b104-6da7bc8e9a7d	\N
two	SUCCESS	deploy			null	\N	\N	\N	mtnceygldjvd	1798682659463	1798682659766	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798682659766	\N	\N	\N	f	fixpoint	153b8d6f-e0c9-4016-bfd9-7eae18a8418e	\N
bad	SUCCESS	deploy			null	\N	\N	\N	mtnceygldjvd	1798682659973	1798682660091	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798682660091	\N	\N	\N	f	fixpoint	67e406e1-18ec-484f-b55e-5d5287f7bc78	\N
two.dry-run.plan	SUCCESS	deploy			null	\N	\N	\N	mtnceygldjvd	1798682660238	1798682660460	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798682660460	\N	\N	\N	f	fixpoint	b2600e31-9b33-4b9e-9288-2fceb6fa45a5	\N
waiting	PENDING	deploy			null	\N	\N	\N	mtnceygldjvd	1798682661011	1798682661011	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	389a372a-e5e0-4825-9f8b-baa0e7562add	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	389a372a-e5e0-4825-9f8b-baa0e7562add	\N
killed	PENDING	deploy			null	\N	\N	\N	mtnceygldjvd	1798682662557	1798682662557	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	c66898dc-e8b1-49f9-bcac-827cf011940d	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	c66898dc-e8b1-49f9-bcac-827cf011940d	\N
\.



COPY public.fixpoint_audit (seq, line) FROM stdin;
1	{"time":"2026-12-31T02:04:18.700278195Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"","hash":"1e43928da333ed7823012354a7b13dbc00ffe40da7a25bc346ee4b575681a674"}
2	{"time":"2026-12-31T02:04:18.995700093Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"1e43928da333ed7823012354a7b13dbc00ffe40da7a25bc346ee4b575681a674","hash":"ea477e4752cb4f459fab6b28f335c63e34c87c680869936ca236c84a935d743d"}
3	{"time":"2026-12-31T02:04:19.249024513Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"ea477e4752cb4f459fab6b28f335c63e34c87c680869936ca236c84a935d743d","hash":"477073e600e4972dbd7e90f9ec691eb7700c4b617dbe8786a6b0d1cb7b015f10"}
4	{"time":"2026-12-31T02:04:19.330168148Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"477073e600e4972dbd7e90f9ec691eb7700c4b617dbe8786a6b0d1cb7b015f10","hash":"f51bb7c52318ecbeccb00f1875daf13ec4b660cb776aace16918ece5a2535915"}
5	{"time":"2026-12-31T02:04:19.519267638Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"f51bb7c52318ecbeccb00f1875daf13ec4b660cb776aace16918ece5a2535915","hash":"cdbb8fb8bdaa68635db35a935b4003e98435eb786355452811021669037115fa"}
6	{"time":"2026-12-31T02:04:19.756265543Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"cdbb8fb8bdaa68635db35a935b4003e98435eb786355452811021669037115fa","hash":"ab799ce121729d1d07cd581a0347bbf3ec587a44188bd177b4cc6de2ece42fa4"}
7	{"time":"2026-12-31T02:04:19.896387062Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"ab799ce121729d1d07cd581a0347bbf3ec587a44188bd177b4cc6de2ece42fa4","hash":"8e71ece00d9d4bf6091bebe35cb915444029325503da7c4d459fe008d8fc720d"}
8	{"time":"2026-12-31T02:04:20.010945419Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"8e71ece00d9d4bf6091bebe35cb915444029325503da7c4d459fe008d8fc720d","hash":"b9ad66e5b3a0ce04acf1117c060e463a0974950dd5fdc3952d06bd7ab30d5a18"}
9	{"time":"2026-12-31T02:04:20.089688914Z","actor":"fixpoint","action":"finish","outcome":"failed","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","reason":"batch all#1: the playbook failed on web1","prev_hash":"b9ad66e5b3a0ce04acf1117c060e463a0974950dd5fdc3952d06bd7ab30d5a18","hash":"f22063bb59c0ec74a000d8ff9097272f127b1078a94b99b6e99d942f8719f87c"}
10	{"time":"2026-12-31T02:04:20.184394587Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"f22063bb59c0ec74a000d8ff9097272f127b1078a94b99b6e99d942f8719f87c","hash":"086fba91859c480eb4cee7aa804c40746330d07af2fc7d2bf36d68853263246c"}
11	{"time":"2026-12-31T02:04:20.248769471Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"086fba91859c480eb4cee7aa804c40746330d07af2fc7d2bf36d68853263246c","hash":"2d40c1574c402f51510a163d786fa2a7b8219c8f34cc39cb60900f5e0f25ac97"}
12	{"time":"2026-12-31T02:04:20.454216629Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"2d40c1574c402f51510a163d786fa2a7b8219c8f34cc39cb60900f5e0f25ac97","hash":"c15ffe922ad6e5492c55ae0e2c3ea3b876ccdab6bfb64ff6a42c6082fa10db05"}
13	{"time":"2026-12-31T02:04:20.65207024Z","actor":"fixpoint","action":"schedule","outcome":"success","application":"shop","environment":"test","version":"2","comment":"yearly: 0 0 29 2 *","prev_hash":"c15ffe922ad6e5492c55ae0e2c3ea3b876ccdab6bfb64ff6a42c6082fa10db05","hash":"7379050ca20cc1006d3f7cdfbf143dd5be87e7eb9e5e0901786252d3388c3a95"}
14	{"time":"2026-12-31T02:04:20.704277802Z","actor":"fixpoint","action":"pause-schedule","outcome":"success","application":"shop","environment":"test","version":"2","comment":"yearly: 0 0 29 2 *","prev_hash":"7379050ca20cc1006d3f7cdfbf143dd5be87e7eb9e5e0901786252d3388c3a95","hash":"84c0982ddc9d47d1fcad3510598752c97f7d0efafa1186cdc980bc3dce12550b"}
15	{"time":"2026-12-31T02:04:20.785055341Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"waiting","application":"shop","environment":"prod","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"84c0982ddc9d47d1fcad3510598752c97f7d0efafa1186cdc980bc3dce12550b","hash":"651c44a13c733977ce1b390be7cb41f12dfd8a8d9084fe312f1131496fbeb860"}
16	{"time":"2026-12-31T02:04:22.508877686Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"651c44a13c733977ce1b390be7cb41f12dfd8a8d9084fe312f1131496fbeb860","hash":"e20b5b6800b451cbf5c5e33edba4d5d28e6fe8b1eb1990362bcab9b93ff3f490"}
17	{"time":"2026-12-31T02:04:22.597077846Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"e20b5b6800b451cbf5c5e33edba4d5d28e6fe8b1eb1990362bcab9b93ff3f490","hash":"26b21e218d66c1f6194a85fc4e522ec472f7e0881f8bbb4159ec1fe1d654888b"}
\.



COPY public.fixpoint_batches (deployment, name, undo, owner, worker, failed, record) FROM stdin;
one	all#1	0	one		0	{"deployment":"one","name":"all#1","owner":"one","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
one	all#2	0	one		0	{"deployment":"one","name":"all#2","owner":"one","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":5,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
two	all#1	0	two		0	{"deployment":"two","name":"all#1","owner":"two","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
two	all#2	0	two		0	{"deployment":"two","name":"all#2","owner":"two","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":4,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
bad	all#1	0	bad		1	{"deployment":"bad","name":"all#1","owner":"bad","worker":"mtnceygldjvd","starts":1,"result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":4,"changed":2,"unreachable":0,"failed":1,"skipped":1,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
two.dry-run.plan	all#1	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#1","owner":"two.dry-run.plan","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
two.dry-run.plan	all#2	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#2","owner":"two.dry-run.plan","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":2,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
killed	all#1	0	killed		0	{"deployment":"killed","name":"all#1","owner":"killed","worker":"mtnceygldjvd","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
killed	all#2	0	killed	mtnceygldjvd	0	{"deployment":"killed","name":"all#2","owner":"killed","worker":"mtnceygldjvd","starts":1}
\.



COPY public.fixpoint_callbacks (deployment, number, record) FROM stdin;
\.



COPY public.fixpoint_deployments (id, seq, root, application, environment, turn, finished, record, job, status, artifact, ended) FROM stdin;
one	1		shop	test	1	1	{"id":"one","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:18.69232982Z","started_at":"2026-12-31T02:04:18.988519763Z","finished_at":"2026-12-31T02:04:19.248223248Z"}	{"job":{"id":"one","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798682659248
two	2		shop	test	2	1	{"id":"two","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"one","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:19.327939524Z","started_at":"2026-12-31T02:04:19.518635154Z","finished_at":"2026-12-31T02:04:19.75301868Z"}	{"job":{"id":"two","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798682659753
two.dry-run.plan	4		shop	test	0	1	{"id":"two.dry-run.plan","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"dry_run":true,"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:20.18154999Z","started_at":"2026-12-31T02:04:20.248422684Z","finished_at":"2026-12-31T02:04:20.451948045Z"}	{"job":{"id":"two.dry-run.plan","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"dryRun":true,"plan":true,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798682660451
bad	3		shop	test	3	1	{"id":"bad","status":"failed","detail":"batch all#1: the playbook failed on web1","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:19.890649875Z","started_at":"2026-12-31T02:04:20.010036334Z","finished_at":"2026-12-31T02:04:20.089466142Z"}	{"job":{"id":"bad","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	failed	site	1798682660089
waiting	5		shop	prod	0	0	{"id":"waiting","status":"awaiting-approval","detail":"needs 1 more approval(s) before the start: fixpoint approve waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:20.777388616Z","approvals":[{"required":1,"allow_self":true,"timeout":3153600000000000000,"expires":"2126-12-07T02:04:22.325706769Z","review":"4fb227ba3d230de8"}]}	{"job":{"id":"waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"rule":{"name":"prod","environments":["prod"],"approvals":{"required":1,"allow_self":true,"timeout":3153600000000000000},"plan":"required"},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	awaiting-approval	site	0
killed	6		shop	other	1	0	{"id":"killed","status":"running","detail":"stage 1 of 1: all","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T02:04:22.500511659Z","started_at":"2026-12-31T02:04:22.595837866Z"}	{"job":{"id":"killed","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	running	site	0
\.



COPY public.fixpoint_drift (place, record) FROM stdin;
\.



COPY public.fixpoint_events (seq, deployment, name, record) FROM stdin;
1	one	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":1,"time":"2026-12-31T02:04:18.997168373Z","deployment":"one","kind":"start","text":"site 1 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
2	one	f23f43464adf025cf5aeb5150bc692c9	{"seq":2,"time":"2026-12-31T02:04:19.009086173Z","deployment":"one","kind":"stage","text":"stage 1 of 1: all"}
3	one	4e07408562bedb8b60ce05c1decfe3ad	{"seq":3,"time":"2026-12-31T02:04:19.023216002Z","deployment":"one","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"mtnceygldjvd"}
4	one	4b227777d4dd1fc61c6f884f48641d02	{"seq":4,"time":"2026-12-31T02:04:19.127966897Z","deployment":"one","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
5	one	ef2d127de37b942baad06145e54b0c61	{"seq":5,"time":"2026-12-31T02:04:19.143008998Z","deployment":"one","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"mtnceygldjvd"}
6	one	e7f6c011776e8db7cd330b54174fd76f	{"seq":6,"time":"2026-12-31T02:04:19.228394149Z","deployment":"one","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":5,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
7	one	42af43e3616eba4a133a755540a88e6c	{"seq":7,"time":"2026-12-31T02:04:19.249506122Z","deployment":"one","kind":"succeeded","text":"succeeded"}
8	two	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":8,"time":"2026-12-31T02:04:19.51980527Z","deployment":"two","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
9	two	f23f43464adf025cf5aeb5150bc692c9	{"seq":9,"time":"2026-12-31T02:04:19.529583199Z","deployment":"two","kind":"stage","text":"stage 1 of 1: all"}
10	two	4a44dc15364204a80fe80e9039455cc1	{"seq":10,"time":"2026-12-31T02:04:19.536441002Z","deployment":"two","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"mtnceygldjvd"}
11	two	4fc82b26aecb47d2868c4efbe3581732	{"seq":11,"time":"2026-12-31T02:04:19.623934217Z","deployment":"two","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
12	two	6b51d431df5d7f141cbececcf79edf3d	{"seq":12,"time":"2026-12-31T02:04:19.629166641Z","deployment":"two","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"mtnceygldjvd"}
13	two	3fdba35f04dc8c462986c992bcf87554	{"seq":13,"time":"2026-12-31T02:04:19.73327327Z","deployment":"two","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":4,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
14	two	42af43e3616eba4a133a755540a88e6c	{"seq":14,"time":"2026-12-31T02:04:19.764044575Z","deployment":"two","kind":"succeeded","text":"succeeded"}
15	bad	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":15,"time":"2026-12-31T02:04:20.011413768Z","deployment":"bad","kind":"start","text":"site bad to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
16	bad	f23f43464adf025cf5aeb5150bc692c9	{"seq":16,"time":"2026-12-31T02:04:20.014672258Z","deployment":"bad","kind":"stage","text":"stage 1 of 1: all"}
17	bad	4523540f1504cd17100c4835e85b7eef	{"seq":17,"time":"2026-12-31T02:04:20.020969681Z","deployment":"bad","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"mtnceygldjvd"}
18	bad	4ec9599fc203d176a301536c2e091a19	{"seq":18,"time":"2026-12-31T02:04:20.08792244Z","deployment":"bad","kind":"batch-failed","text":"batch all#1: the playbook failed on web1","batch":"all#1","worker":"mtnceygldjvd","result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":4,"changed":2,"unreachable":0,"failed":1,"skipped":1,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
19	bad	42af43e3616eba4a133a755540a88e6c	{"seq":19,"time":"2026-12-31T02:04:20.089995872Z","deployment":"bad","kind":"failed","text":"failed: batch all#1: the playbook failed on web1"}
20	two.dry-run.plan	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":20,"time":"2026-12-31T02:04:20.249116629Z","deployment":"two.dry-run.plan","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
21	two.dry-run.plan	f23f43464adf025cf5aeb5150bc692c9	{"seq":21,"time":"2026-12-31T02:04:20.253788998Z","deployment":"two.dry-run.plan","kind":"stage","text":"stage 1 of 1: all"}
22	two.dry-run.plan	785f3ec7eb32f30b90cd0fcf3657d388	{"seq":22,"time":"2026-12-31T02:04:20.257579962Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"mtnceygldjvd"}
23	two.dry-run.plan	535fa30d7e25dd8a49f1536779734ec8	{"seq":23,"time":"2026-12-31T02:04:20.329381383Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
24	two.dry-run.plan	c2356069e9d1e79ca924378153cfbbfb	{"seq":24,"time":"2026-12-31T02:04:20.338087007Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"mtnceygldjvd"}
25	two.dry-run.plan	b7a56873cd771f2c446d369b649430b6	{"seq":25,"time":"2026-12-31T02:04:20.434364129Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":2,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
26	two.dry-run.plan	42af43e3616eba4a133a755540a88e6c	{"seq":26,"time":"2026-12-31T02:04:20.45476718Z","deployment":"two.dry-run.plan","kind":"succeeded","text":"succeeded"}
27	waiting	afc8a68b59381a989be3155554a9cb5d	{"seq":27,"time":"2026-12-31T02:04:21.045519029Z","deployment":"waiting","kind":"planning","text":"making the plan for the approvers"}
28	waiting	59e19706d51d39f66711c2653cd7eb12	{"seq":28,"time":"2026-12-31T02:04:22.335125487Z","deployment":"waiting","kind":"review","text":"to be approved, as review 4fb227ba3d230de8","review":{"artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":["web1","web2"],"params":{"var.format2":"yes"},"plan":{"version":1,"rehearsed":false,"totals":{"add":4,"change":0,"remove":0,"run":5,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","detail":"0644 root:root","tasks":["Write the version"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]},{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","detail":"0644 root:root","tasks":["Write the version"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"binding":true}}
29	waiting	1df2eb0ea3bae4e54f36e2956385bae2	{"seq":29,"time":"2026-12-31T02:04:22.337734088Z","deployment":"waiting","kind":"awaiting-approval","text":"needs 1 more approval(s) before the start: fixpoint approve waiting"}
30	killed	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":30,"time":"2026-12-31T02:04:22.59980271Z","deployment":"killed","kind":"start","text":"site 2 to shop/other: 2 host(s), 1 stage(s), 2 batch(es)"}
31	killed	f23f43464adf025cf5aeb5150bc692c9	{"seq":31,"time":"2026-12-31T02:04:22.609671359Z","deployment":"killed","kind":"stage","text":"stage 1 of 1: all"}
32	killed	e29c9c180c6279b0b02abd6a1801c7c0	{"seq":32,"time":"2026-12-31T02:04:22.635271291Z","deployment":"killed","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"mtnceygldjvd"}
33	killed	c6f3ac57944a531490cd39902d0f7777	{"seq":33,"time":"2026-12-31T02:04:22.933957854Z","deployment":"killed","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"mtnceygldjvd","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
34	killed	86e50149658661312a9e0b35558d84f6	{"seq":34,"time":"2026-12-31T02:04:22.942879581Z","deployment":"killed","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"mtnceygldjvd"}
\.



COPY public.fixpoint_freezes (name, record) FROM stdin;
\.



COPY public.fixpoint_learnt (deployment, host, record) FROM stdin;
killed	web1	{"names":["token"],"sealed":"3e/0LvGbtRA/+3yrNQiQkf5u59jhHLdngB+YOqxU5J1LlspOc5cuJu4+spsTtMOpG5hxguOVflJZdvuBRggVzQ=="}
\.



COPY public.fixpoint_logs (seq, deployment, root, record) FROM stdin;
1	one		{"seq":1,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.041207186Z","status":"play","task":"all"}
2	one		{"seq":2,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.082440265Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
3	one		{"seq":3,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.082609237Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
4	one		{"seq":4,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.090694426Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
5	one		{"seq":5,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.090783869Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
6	one		{"seq":6,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.099999174Z","status":"changed","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
7	one		{"seq":7,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.100088347Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
8	one		{"seq":8,"deployment":"one","batch":"all#1","time":"2026-12-31T02:04:19.103384903Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
9	one		{"seq":9,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.14923886Z","status":"play","task":"all"}
10	one		{"seq":10,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.19649411Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
11	one		{"seq":11,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.196663553Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
12	one		{"seq":12,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.200967172Z","status":"changed","host":"web2","task":"Write the version","where":"site.yml:10"}
13	one		{"seq":13,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.208389592Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
14	one		{"seq":14,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.212041008Z","status":"changed","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
15	one		{"seq":15,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.212118464Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
16	one		{"seq":16,"deployment":"one","batch":"all#2","time":"2026-12-31T02:04:19.218804826Z","status":"changed","host":"web2","task":"Restart","handler":true,"where":"site.yml:26"}
17	two		{"seq":17,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.5486355Z","status":"play","task":"all"}
18	two		{"seq":18,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.593846797Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
19	two		{"seq":19,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.594006766Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
20	two		{"seq":20,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.603836707Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
21	two		{"seq":21,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.60394595Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
22	two		{"seq":22,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.605033131Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
23	two		{"seq":23,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.605090537Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
24	two		{"seq":24,"deployment":"two","batch":"all#1","time":"2026-12-31T02:04:19.613991933Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
25	two		{"seq":25,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.637517622Z","status":"play","task":"all"}
26	two		{"seq":26,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.672075604Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
27	two		{"seq":27,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.672225087Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
28	two		{"seq":28,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.675156644Z","status":"changed","host":"web2","task":"Write the version","where":"site.yml:10"}
29	two		{"seq":29,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.686399383Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
30	two		{"seq":30,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.703213006Z","status":"ok","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
31	two		{"seq":31,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.703331893Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
32	two		{"seq":32,"deployment":"two","batch":"all#2","time":"2026-12-31T02:04:19.71252554Z","status":"changed","host":"web2","task":"Restart","handler":true,"where":"site.yml:26"}
33	bad		{"seq":33,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.028406603Z","status":"play","task":"all"}
34	bad		{"seq":34,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.057642383Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
35	bad		{"seq":35,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.057778245Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
36	bad		{"seq":36,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.072227516Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
37	bad		{"seq":37,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.072324171Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
38	bad		{"seq":38,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.073820247Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
39	bad		{"seq":39,"deployment":"bad","batch":"all#1","time":"2026-12-31T02:04:20.073988337Z","status":"failed","host":"web1","task":"Refuse the bad version","where":"site.yml:22","text":"this version does not start"}
40	two.dry-run.plan		{"seq":40,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.265435318Z","status":"play","task":"all"}
41	two.dry-run.plan		{"seq":41,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.297680401Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
42	two.dry-run.plan		{"seq":42,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.297874721Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
43	two.dry-run.plan		{"seq":43,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.312840693Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
44	two.dry-run.plan		{"seq":44,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.312973992Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
45	two.dry-run.plan		{"seq":45,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.315747779Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
46	two.dry-run.plan		{"seq":46,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.315872655Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
47	two.dry-run.plan		{"seq":47,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T02:04:20.316976216Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
48	two.dry-run.plan		{"seq":48,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.345140668Z","status":"play","task":"all"}
49	two.dry-run.plan		{"seq":49,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.402791213Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
50	two.dry-run.plan		{"seq":50,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.402946665Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
51	two.dry-run.plan		{"seq":51,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.409449058Z","status":"ok","host":"web2","task":"Write the version","where":"site.yml:10"}
52	two.dry-run.plan		{"seq":52,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.415873901Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
53	two.dry-run.plan		{"seq":53,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.422503864Z","status":"ok","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
54	two.dry-run.plan		{"seq":54,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T02:04:20.422645305Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
55	killed		{"seq":55,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.710114549Z","status":"play","task":"all"}
56	killed		{"seq":56,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.872440682Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
57	killed		{"seq":57,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.872618337Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
58	killed		{"seq":58,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.8947799Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
59	killed		{"seq":59,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.894959488Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
60	killed		{"seq":60,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.902760794Z","status":"changed","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
61	killed		{"seq":61,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.90283892Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
62	killed		{"seq":62,"deployment":"killed","batch":"all#1","time":"2026-12-31T02:04:22.914133847Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
\.



COPY public.fixpoint_passwords (place, path, sealed) FROM stdin;
shop/test/site	credentials/db	xhqcBjSul4U4+8AU10EeuAj/nMK2AVDljew++chsRDiPxkJ70wm3Zsva6T7e1JTsHA==
shop/other/site	credentials/db	ZZCENUPk08sQ11h5vUMhvJ+B5WZK6+oIp7OEtOV5L7dscRP5ecOpaa/WKeRAzrtzeg==
\.



COPY public.fixpoint_pending (place, host, record) FROM stdin;
shop/test/site	web1	{"host":"web1","deployment":"bad","project":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0 site.yml","pending":[{"play":"dcaeca0889c8039c","task":"8c572a2b6c385be4","where":"site.yml:10","notified":["6b983a81e5e8099e4e23a368"]}]}
shop/other/site	web2	{"host":"web2","deployment":"killed","project":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0 site.yml","pending":[{"play":"dcaeca0889c8039c","task":"8c572a2b6c385be4","where":"site.yml:10","notified":["6b983a81e5e8099e4e23a368"]}]}
\.



COPY public.fixpoint_plans (deployment, batch, record) FROM stdin;
waiting	all#1	{"format":"fixpoint saved plan","version":1,"id":"NQDOKRNDFABCX5W3LAYPLOYWRM","made":"2026-12-31T02:04:21Z","inputs":{"extra_vars":"","hosts":null,"files":null,"roots":null},"summary":{"version":1,"rehearsed":false,"totals":{"add":2,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","detail":"0644 root:root","tasks":["Write the version"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"steps":[{"host":"web1","use":"9e4d342b7692dc86","task":"Note the run","changed":true,"changes":[{"label":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","kind":"effect","name":"583904748ec640f7d0033e03","before":"7f8742ef8a0204294f235960"}]},{"host":"web1","use":"93a5f52b6ff9c3d5","task":"Leave a value for the next batch"},{"host":"web1","use":"8c572a2b6c385be4","task":"Write the version","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","kind":"file","name":"8a07475dca059b6eee560036","alters":["exists","content","type","mode","owner","group"],"before":"cf7e22f71a11d6951b2d1431","after":{"content":"50225faea8a2acc32a1ffb78","exists":"c2cfd9e26d0a9d87faa1b23f","extended attributes":"3290603b2d5b6c3b602f0848","flags":"11170b430a41e0b194bcfe92","group":"ecc34359423183435112e0dd","label":"34556f1addb59961121de96c","mode":"ba040b274e6f357c945fda5a","owner":"e12a926c171d2d4ead217a94","target":"2de37b07ef81b2dd78cf460d","type":"6926188b09fb85e64fa7b00b"}}]},{"host":"web1","use":"84213b2b67b288ab","task":"Wait if told to"},{"host":"web1","use":"796c582b610dcef2","task":"Use what format 2 keeps","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","varies":["content"],"kind":"file","name":"f83b38d79a9e7d838ca14cbc","alters":["exists","content","type","mode","owner","group"],"before":"cf7e22f71a11d6951b2d1431","after":{"content":"*","exists":"c2cfd9e26d0a9d87faa1b23f","extended attributes":"3290603b2d5b6c3b602f0848","flags":"11170b430a41e0b194bcfe92","group":"ecc34359423183435112e0dd","label":"34556f1addb59961121de96c","mode":"ba040b274e6f357c945fda5a","owner":"e12a926c171d2d4ead217a94","target":"2de37b07ef81b2dd78cf460d","type":"6926188b09fb85e64fa7b00b"}}]},{"host":"web1","use":"7304a92b5e10c4b1","task":"Refuse the bad version"},{"host":"web1","use":"ea9700ac6fcf7408","task":"Restart","changed":true,"changes":[{"label":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","kind":"effect","name":"07f7d64fc331b6ff159b4923","before":"7f8742ef8a0204294f235960"}]}]}
waiting	all#2	{"format":"fixpoint saved plan","version":1,"id":"GLXOG7FKA4XCOTU2U7KFZ5ICAI","made":"2026-12-31T02:04:21Z","inputs":{"extra_vars":"","hosts":null,"files":null,"roots":null},"summary":{"version":1,"rehearsed":false,"totals":{"add":2,"change":0,"remove":0,"run":3,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","detail":"0644 root:root","tasks":["Write the version"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"steps":[{"host":"web2","use":"9e4d342b7692dc86","task":"Note the run","changed":true,"changes":[{"label":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","kind":"effect","name":"7dfccf5da3db554e7c1e2ab3","before":"8fc693a6553810b8a137f835"}]},{"host":"web2","use":"93a5f52b6ff9c3d5","task":"Leave a value for the next batch"},{"host":"web2","use":"8c572a2b6c385be4","task":"Write the version","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","kind":"file","name":"7f188fcff8c67084e906d6b5","alters":["exists","content","type","mode","owner","group"],"before":"48724f030cd5e8938f7c03f2","after":{"content":"c7459605dbff6b1063c87813","exists":"0adad2ae0fe3784107423db9","extended attributes":"56d6bba705fb4c9343238825","flags":"f2e4dad5cd03e7fad7249ae9","group":"f3c4e6ced32dc43a6b209545","label":"848fd9cb2c2c4789f8674187","mode":"d9694f831d81005f3892f996","owner":"955316e96d2966fc99fd2085","target":"54eca4f3bb7d75355ebcd087","type":"589fb09a72901223b455a687"}}]},{"host":"web2","use":"84213b2b67b288ab","task":"Wait if told to","changed":true,"changes":[{"label":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","kind":"effect","name":"b58518674dc052e25ad43db0","before":"8fc693a6553810b8a137f835"}]},{"host":"web2","use":"796c582b610dcef2","task":"Use what format 2 keeps","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","varies":["content"],"kind":"file","name":"2e8730db83715a1f736ee40d","alters":["exists","content","type","mode","owner","group"],"before":"48724f030cd5e8938f7c03f2","after":{"content":"*","exists":"0adad2ae0fe3784107423db9","extended attributes":"56d6bba705fb4c9343238825","flags":"f2e4dad5cd03e7fad7249ae9","group":"f3c4e6ced32dc43a6b209545","label":"848fd9cb2c2c4789f8674187","mode":"d9694f831d81005f3892f996","owner":"955316e96d2966fc99fd2085","target":"54eca4f3bb7d75355ebcd087","type":"589fb09a72901223b455a687"}}]},{"host":"web2","use":"7304a92b5e10c4b1","task":"Refuse the bad version"},{"host":"web2","use":"ea9700ac6fcf7408","task":"Restart","changed":true,"changes":[{"label":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","kind":"effect","name":"cfe41daca69861740250b552","before":"8fc693a6553810b8a137f835"}]}]}
\.



COPY public.fixpoint_pruned (id, status) FROM stdin;
\.



COPY public.fixpoint_readings (deployment, taken, record) FROM stdin;
\.



COPY public.fixpoint_schedules (name, record) FROM stdin;
yearly	{"name":"yearly","job":{"id":"","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"schedule":{"cron":"0 0 29 2 *","timezone":"UTC","name":"yearly"},"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"created_by":"fixpoint","paused":true,"next":"2028-02-29T00:00:00Z"}
\.



COPY public.fixpoint_schema (version) FROM stdin;
1
2
3
\.



COPY public.fixpoint_sessions (hash, data, expires) FROM stdin;
\.



COPY public.fixpoint_turns (seq, application, environment, owner) FROM stdin;
1	shop	other	killed
\.



COPY public.fixpoint_uploads (sha256, part, saved, data) FROM stdin;
\.



COPY public.fixpoint_workers (id, expires) FROM stdin;
mtnceygldjvd	1798682665792
\.



ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);



ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);



ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);



ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);



ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);



ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);



ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);



ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);



ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");



ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);



ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);



ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);



ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);



ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);



ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);



ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);



ALTER TABLE ONLY public.fixpoint_audit
    ADD CONSTRAINT fixpoint_audit_pkey PRIMARY KEY (seq);



ALTER TABLE ONLY public.fixpoint_batches
    ADD CONSTRAINT fixpoint_batches_pkey PRIMARY KEY (deployment, name, undo);



ALTER TABLE ONLY public.fixpoint_callbacks
    ADD CONSTRAINT fixpoint_callbacks_pkey PRIMARY KEY (deployment, number);



ALTER TABLE ONLY public.fixpoint_deployments
    ADD CONSTRAINT fixpoint_deployments_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.fixpoint_deployments
    ADD CONSTRAINT fixpoint_deployments_seq_key UNIQUE (seq);



ALTER TABLE ONLY public.fixpoint_drift
    ADD CONSTRAINT fixpoint_drift_pkey PRIMARY KEY (place);



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_deployment_name_key UNIQUE (deployment, name);



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_pkey PRIMARY KEY (seq);



ALTER TABLE ONLY public.fixpoint_freezes
    ADD CONSTRAINT fixpoint_freezes_pkey PRIMARY KEY (name);



ALTER TABLE ONLY public.fixpoint_learnt
    ADD CONSTRAINT fixpoint_learnt_pkey PRIMARY KEY (deployment, host);



ALTER TABLE ONLY public.fixpoint_logs
    ADD CONSTRAINT fixpoint_logs_pkey PRIMARY KEY (seq);



ALTER TABLE ONLY public.fixpoint_passwords
    ADD CONSTRAINT fixpoint_passwords_pkey PRIMARY KEY (place, path);



ALTER TABLE ONLY public.fixpoint_pending
    ADD CONSTRAINT fixpoint_pending_pkey PRIMARY KEY (place, host);



ALTER TABLE ONLY public.fixpoint_plans
    ADD CONSTRAINT fixpoint_plans_pkey PRIMARY KEY (deployment, batch);



ALTER TABLE ONLY public.fixpoint_pruned
    ADD CONSTRAINT fixpoint_pruned_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.fixpoint_schedules
    ADD CONSTRAINT fixpoint_schedules_pkey PRIMARY KEY (name);



ALTER TABLE ONLY public.fixpoint_schema
    ADD CONSTRAINT fixpoint_schema_pkey PRIMARY KEY (version);



ALTER TABLE ONLY public.fixpoint_sessions
    ADD CONSTRAINT fixpoint_sessions_pkey PRIMARY KEY (hash);



ALTER TABLE ONLY public.fixpoint_turns
    ADD CONSTRAINT fixpoint_turns_pkey PRIMARY KEY (seq);



ALTER TABLE ONLY public.fixpoint_uploads
    ADD CONSTRAINT fixpoint_uploads_pkey PRIMARY KEY (sha256, part);



ALTER TABLE ONLY public.fixpoint_workers
    ADD CONSTRAINT fixpoint_workers_pkey PRIMARY KEY (id);



CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);



CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);



CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);



CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);



CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);



CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);



CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);



CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);



CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));



CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);



CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));



CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);



CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));



CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);



CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));



CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);



CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);



CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);



CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);



CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);



CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);



CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);



CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);



CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);



CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);



CREATE INDEX fixpoint_batches_owner ON public.fixpoint_batches USING btree (owner, worker);



CREATE INDEX fixpoint_deployments_finished ON public.fixpoint_deployments USING btree (finished);



CREATE INDEX fixpoint_deployments_heads ON public.fixpoint_deployments USING btree (seq, application, environment, status, id);



CREATE INDEX fixpoint_deployments_listed ON public.fixpoint_deployments USING btree (application, environment, seq);



CREATE INDEX fixpoint_deployments_place ON public.fixpoint_deployments USING btree (application, environment, turn);



CREATE INDEX fixpoint_deployments_places ON public.fixpoint_deployments USING btree (application, environment, artifact, turn, status);



CREATE INDEX fixpoint_deployments_root ON public.fixpoint_deployments USING btree (root);



CREATE INDEX fixpoint_deployments_status ON public.fixpoint_deployments USING btree (status, seq);



CREATE INDEX fixpoint_events_order ON public.fixpoint_events USING btree (deployment, seq);



CREATE INDEX fixpoint_logs_deployment ON public.fixpoint_logs USING btree (deployment, seq);



CREATE INDEX fixpoint_logs_root ON public.fixpoint_logs USING btree (root, seq);



CREATE INDEX fixpoint_readings_deployment ON public.fixpoint_readings USING btree (deployment, taken);



CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();



ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;




