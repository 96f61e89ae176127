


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



CREATE TABLE public.fixpoint_events (
    seq bigint NOT NULL,
    deployment text NOT NULL,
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



CREATE TABLE public.fixpoint_schedules (
    name text NOT NULL,
    record text NOT NULL
);



CREATE TABLE public.fixpoint_schema (
    version bigint NOT NULL
);



CREATE TABLE public.fixpoint_turns (
    seq bigint NOT NULL,
    application text NOT NULL,
    environment text NOT NULL,
    owner text NOT NULL
);



CREATE TABLE public.fixpoint_workers (
    id text NOT NULL,
    expires bigint NOT NULL
);



COPY dbos.application_versions (version_id, version_name, version_timestamp, created_at, application_name) FROM stdin;
4c9ba844-972f-452f-8ca9-231b54dc3599	1	1798679515521	1798679515521	fixpoint
\.



COPY dbos.dbos_migrations (version) FROM stdin;
130
\.



COPY dbos.event_dispatch_kv (service_name, workflow_fn_name, key, value, update_seq, update_time) FROM stdin;
\.



COPY dbos.notifications (destination_uuid, topic, message, created_at_epoch_ms, message_uuid, serialization, consumed, consumed_by_function_id) FROM stdin;
\.



COPY dbos.operation_outputs (workflow_uuid, function_id, function_name, output, error, child_workflow_id, started_at_epoch_ms, completed_at_epoch_ms, serialization, application_name, retention_timestamp) FROM stdin;
one	0	after	e30=	\N	\N	1798679515566	1798679515570	DBOS_JSON	fixpoint	1798679515571
one	1	rule	__DBOS_NIL	\N	\N	1798679515573	1798679515584	DBOS_JSON	fixpoint	1798679515585
one	2	requires	e30=	\N	\N	1798679515587	1798679515589	DBOS_JSON	fixpoint	1798679515590
one	3	turn one	e30=	\N	\N	1798679515590	1798679515600	DBOS_JSON	fixpoint	1798679515601
one	4	start	e30=	\N	\N	1798679515601	1798679515617	DBOS_JSON	fixpoint	1798679515617
one	5	stage all	e30=	\N	\N	1798679515620	1798679515623	DBOS_JSON	fixpoint	1798679515624
one	6	batch all#1 of one	e30=	\N	\N	1798679515624	1798679515752	DBOS_JSON	fixpoint	1798679515752
one	7	batch all#2 of one	e30=	\N	\N	1798679515753	1798679515867	DBOS_JSON	fixpoint	1798679515867
one	8	post-test	e30=	\N	\N	1798679515880	1798679515889	DBOS_JSON	fixpoint	1798679515889
one	9	finish	dHJ1ZQ==	\N	\N	1798679515889	1798679515897	DBOS_JSON	fixpoint	1798679515898
two	0	after	e30=	\N	\N	1798679516088	1798679516104	DBOS_JSON	fixpoint	1798679516104
two	1	rule	__DBOS_NIL	\N	\N	1798679516105	1798679516107	DBOS_JSON	fixpoint	1798679516107
two	2	requires	e30=	\N	\N	1798679516115	1798679516116	DBOS_JSON	fixpoint	1798679516117
two	3	turn two	e30=	\N	\N	1798679516117	1798679516130	DBOS_JSON	fixpoint	1798679516131
two	4	start	e30=	\N	\N	1798679516135	1798679516144	DBOS_JSON	fixpoint	1798679516145
two	5	stage all	e30=	\N	\N	1798679516145	1798679516149	DBOS_JSON	fixpoint	1798679516150
two	6	batch all#1 of two	e30=	\N	\N	1798679516150	1798679516255	DBOS_JSON	fixpoint	1798679516256
two	7	batch all#2 of two	e30=	\N	\N	1798679516259	1798679516417	DBOS_JSON	fixpoint	1798679516418
two	8	post-test	e30=	\N	\N	1798679516418	1798679516419	DBOS_JSON	fixpoint	1798679516420
two	9	finish	dHJ1ZQ==	\N	\N	1798679516420	1798679516423	DBOS_JSON	fixpoint	1798679516425
bad	0	after	e30=	\N	\N	1798679516616	1798679516618	DBOS_JSON	fixpoint	1798679516619
bad	1	rule	__DBOS_NIL	\N	\N	1798679516619	1798679516624	DBOS_JSON	fixpoint	1798679516625
bad	2	requires	e30=	\N	\N	1798679516625	1798679516626	DBOS_JSON	fixpoint	1798679516626
bad	3	turn bad	e30=	\N	\N	1798679516626	1798679516628	DBOS_JSON	fixpoint	1798679516629
bad	4	start	e30=	\N	\N	1798679516629	1798679516637	DBOS_JSON	fixpoint	1798679516638
bad	5	stage all	e30=	\N	\N	1798679516639	1798679516645	DBOS_JSON	fixpoint	1798679516645
bad	6	batch all#1 of bad	eyJzdGF0dXMiOiJmYWlsZWQiLCJkZXRhaWwiOiJiYXRjaCBhbGwjMTogdGhlIHBsYXlib29rIGZhaWxlZCBvbiB3ZWIxIn0=	\N	\N	1798679516645	1798679516730	DBOS_JSON	fixpoint	1798679516731
bad	7	finish	dHJ1ZQ==	\N	\N	1798679516736	1798679516739	DBOS_JSON	fixpoint	1798679516739
two.dry-run.plan	0	after	e30=	\N	\N	1798679516882	1798679516889	DBOS_JSON	fixpoint	1798679516890
two.dry-run.plan	1	start	e30=	\N	\N	1798679516892	1798679516902	DBOS_JSON	fixpoint	1798679516902
two.dry-run.plan	2	stage all	e30=	\N	\N	1798679516902	1798679516909	DBOS_JSON	fixpoint	1798679516909
two.dry-run.plan	3	batch all#1 of two.dry-run.plan	e30=	\N	\N	1798679516911	1798679517024	DBOS_JSON	fixpoint	1798679517024
two.dry-run.plan	4	batch all#2 of two.dry-run.plan	e30=	\N	\N	1798679517027	1798679517116	DBOS_JSON	fixpoint	1798679517117
two.dry-run.plan	5	post-test	e30=	\N	\N	1798679517120	1798679517124	DBOS_JSON	fixpoint	1798679517124
two.dry-run.plan	6	finish	dHJ1ZQ==	\N	\N	1798679517131	1798679517144	DBOS_JSON	fixpoint	1798679517144
waiting	0	after	e30=	\N	\N	1798679517651	1798679517653	DBOS_JSON	fixpoint	1798679517655
waiting	1	rule	eyJuYW1lIjoicHJvZCIsImVudmlyb25tZW50cyI6WyJwcm9kIl0sImFwcHJvdmFscyI6eyJyZXF1aXJlZCI6MSwiYWxsb3dfc2VsZiI6dHJ1ZSwidGltZW91dCI6MzE1MzYwMDAwMDAwMDAwMDAwMH0sInBsYW4iOiJyZXF1aXJlZCJ9	\N	\N	1798679517657	1798679517660	DBOS_JSON	fixpoint	1798679517664
waiting	2	requires	e30=	\N	\N	1798679517665	1798679517671	DBOS_JSON	fixpoint	1798679517671
killed	0	after	e30=	\N	\N	1798679519228	1798679519233	DBOS_JSON	fixpoint	1798679519234
killed	1	rule	__DBOS_NIL	\N	\N	1798679519239	1798679519248	DBOS_JSON	fixpoint	1798679519249
killed	2	requires	e30=	\N	\N	1798679519259	1798679519269	DBOS_JSON	fixpoint	1798679519270
killed	3	turn killed	e30=	\N	\N	1798679519295	1798679519306	DBOS_JSON	fixpoint	1798679519306
killed	4	start	e30=	\N	\N	1798679519313	1798679519327	DBOS_JSON	fixpoint	1798679519328
killed	5	stage all	e30=	\N	\N	1798679519328	1798679519344	DBOS_JSON	fixpoint	1798679519348
killed	6	batch all#1 of killed	e30=	\N	\N	1798679519354	1798679519482	DBOS_JSON	fixpoint	1798679519484
\.



COPY dbos.queues (queue_id, name, concurrency, worker_concurrency, rate_limit_max, rate_limit_period_sec, priority_enabled, partition_queue, polling_interval_sec, created_at, updated_at, application_name, partition_concurrency, partition_worker_concurrency, partition_rate_limit_max, partition_rate_limit_period_sec) FROM stdin;
5c709c93-3464-4811-992c-8ea9be419724	worker-4vu555pkhttp	\N	\N	\N	\N	f	f	0.1	1798679515504	1798679515504	fixpoint	\N	\N	\N	\N
\.



COPY dbos.streams (workflow_uuid, key, value, "offset", function_id, serialization) FROM stdin;
\.



COPY dbos.workflow_events (workflow_uuid, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_events_history (workflow_uuid, function_id, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_input (workflow_uuid, inputs, retention_timestamp) FROM stdin;
one	Im9uZSI=	1798679515557
two	InR3byI=	1798679516087
bad	ImJhZCI=	1798679516611
two.dry-run.plan	InR3by5kcnktcnVuLnBsYW4i	1798679516872
waiting	IndhaXRpbmci	1798679517650
killed	ImtpbGxlZCI=	1798679519214
\.



COPY dbos.workflow_output (workflow_uuid, output, error, retention_timestamp) FROM stdin;
one	dHJ1ZQ==		1798679515899
two	dHJ1ZQ==		1798679516425
bad	dHJ1ZQ==		1798679516739
two.dry-run.plan	dHJ1ZQ==		1798679517145
\.



COPY dbos.workflow_schedules (schedule_id, schedule_name, workflow_name, workflow_class_name, schedule, status, context, last_fired_at, automatic_backfill, cron_timezone, queue_name, application_name) FROM stdin;
\.



COPY dbos.workflow_status (workflow_uuid, status, name, authenticated_user, assumed_role, authenticated_roles, request, output, error, executor_id, created_at, updated_at, application_version, application_id, class_name, config_name, recovery_attempts, queue_name, workflow_timeout_ms, workflow_deadline_epoch_ms, inputs, started_at_epoch_ms, deduplication_id, priority, queue_partition_key, forked_from, owner_xid, parent_workflow_id, serialization, delay_until_epoch_ms, was_forked_from, rate_limited, completed_at, attributes, schedule_name, debounce_deadline_epoch_ms, is_debounced, application_name, creator_xid, suspend_key) FROM stdin;
one	SUCCESS	deploy			null	\N	\N	\N	4vu555pkhttp	1798679515557	1798679515899	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679515899	\N	\N	\N	f	fixpoint	8187c273-5ea7-4c94-8ae7-b9ddffe3717d	\N
two	SUCCESS	deploy			null	\N	\N	\N	4vu555pkhttp	1798679516087	1798679516425	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679516425	\N	\N	\N	f	fixpoint	5c51ad0e-506b-461a-8f82-a143a10531d4	\N
bad	SUCCESS	deploy			null	\N	\N	\N	4vu555pkhttp	1798679516611	1798679516739	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679516739	\N	\N	\N	f	fixpoint	7158d2d9-94d6-4a9f-9782-223c6b198138	\N
two.dry-run.plan	SUCCESS	deploy			null	\N	\N	\N	4vu555pkhttp	1798679516872	1798679517145	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679517145	\N	\N	\N	f	fixpoint	a196241e-59a6-4f92-86c5-39fc87e4d8d4	\N
waiting	PENDING	deploy			null	\N	\N	\N	4vu555pkhttp	1798679517650	1798679517650	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	cffc38a3-40e7-4d38-be58-f847237f2610	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	cffc38a3-40e7-4d38-be58-f847237f2610	\N
killed	PENDING	deploy			null	\N	\N	\N	4vu555pkhttp	1798679519214	1798679519214	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	78d759c9-21c0-4139-9cb9-e5c3c44d73b5	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	78d759c9-21c0-4139-9cb9-e5c3c44d73b5	\N
\.



COPY public.fixpoint_audit (seq, line) FROM stdin;
1	{"time":"2026-12-31T01:11:55.205931916Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"","hash":"2a4b0dbdf799aa322370af2207433a7fdf900d3dc7e52207b7f7037876fd5950"}
2	{"time":"2026-12-31T01:11:55.610916616Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"2a4b0dbdf799aa322370af2207433a7fdf900d3dc7e52207b7f7037876fd5950","hash":"3f0a9a4877e8b2d207e812ff2bd9ce39df7c2b6220d52ab6ca0321dc401ea0e1"}
3	{"time":"2026-12-31T01:11:55.89229801Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"3f0a9a4877e8b2d207e812ff2bd9ce39df7c2b6220d52ab6ca0321dc401ea0e1","hash":"7b1197896f7480e0cc8e37c410d402d19c10a5518a823237d37a8fafdc27450d"}
4	{"time":"2026-12-31T01:11:56.048640186Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"7b1197896f7480e0cc8e37c410d402d19c10a5518a823237d37a8fafdc27450d","hash":"6e78fa804a8cfb016537d390250d30ffb2ffe2e194185b44c5595319e6abc2d0"}
5	{"time":"2026-12-31T01:11:56.142726881Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"6e78fa804a8cfb016537d390250d30ffb2ffe2e194185b44c5595319e6abc2d0","hash":"a34a1f88fbe9a83012845ad978bd3b72ebff1e8373d1601ea6e7dd209f0ac0fd"}
6	{"time":"2026-12-31T01:11:56.421833986Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"a34a1f88fbe9a83012845ad978bd3b72ebff1e8373d1601ea6e7dd209f0ac0fd","hash":"0d53f01ac857e78158e7b53c45c7d9eda831d092c2081f7fa6e1e423ca01a5ce"}
7	{"time":"2026-12-31T01:11:56.53621896Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"0d53f01ac857e78158e7b53c45c7d9eda831d092c2081f7fa6e1e423ca01a5ce","hash":"35ab9bae9b0daf09b932844409f55b3f8ffae6ed47cfffe58d593f2f9ce3cbce"}
8	{"time":"2026-12-31T01:11:56.636505256Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"35ab9bae9b0daf09b932844409f55b3f8ffae6ed47cfffe58d593f2f9ce3cbce","hash":"ffcbb3938b61642ed445f37f1b6e9b6126b36e464e6e77fdabc1a16cda7b48e8"}
9	{"time":"2026-12-31T01:11:56.737954496Z","actor":"fixpoint","action":"finish","outcome":"failed","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","reason":"batch all#1: the playbook failed on web1","prev_hash":"ffcbb3938b61642ed445f37f1b6e9b6126b36e464e6e77fdabc1a16cda7b48e8","hash":"90ed55daf82fce307d9a6df070e018fbd2b0ad06ace0096e42a1de766ef8dd34"}
10	{"time":"2026-12-31T01:11:56.868738713Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"90ed55daf82fce307d9a6df070e018fbd2b0ad06ace0096e42a1de766ef8dd34","hash":"ac0389d19969143c7f827e14944b3777b016e40dd578a8dcce585bdf1700d6f9"}
11	{"time":"2026-12-31T01:11:56.900617777Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"ac0389d19969143c7f827e14944b3777b016e40dd578a8dcce585bdf1700d6f9","hash":"e8e1e00d59177ec075891ee4250a4a3b7f861f9c65f160c2893bd759369e4e2f"}
12	{"time":"2026-12-31T01:11:57.140763311Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"e8e1e00d59177ec075891ee4250a4a3b7f861f9c65f160c2893bd759369e4e2f","hash":"947a09793b5371e402b742d588b2f0bf5ce28997d5cb9b59e7409e31a0ae0358"}
13	{"time":"2026-12-31T01:11:57.227833118Z","actor":"fixpoint","action":"schedule","outcome":"success","application":"shop","environment":"test","version":"2","comment":"yearly: 0 0 29 2 *","prev_hash":"947a09793b5371e402b742d588b2f0bf5ce28997d5cb9b59e7409e31a0ae0358","hash":"da5c895effe94c8c0d0d9669736c725f303810279f5b79a4f549709bb4472cc0"}
14	{"time":"2026-12-31T01:11:57.305680517Z","actor":"fixpoint","action":"pause-schedule","outcome":"success","application":"shop","environment":"test","version":"2","comment":"yearly: 0 0 29 2 *","prev_hash":"da5c895effe94c8c0d0d9669736c725f303810279f5b79a4f549709bb4472cc0","hash":"e3abee49b84a6eaf0b3842b33a37e4b53eca993e59781611b17f038ffa727437"}
15	{"time":"2026-12-31T01:11:57.408172192Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"waiting","application":"shop","environment":"prod","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"e3abee49b84a6eaf0b3842b33a37e4b53eca993e59781611b17f038ffa727437","hash":"e95e17efa12f97c3ab83cde9a8b3b76dec39dedde343b9391e06de117c17e971"}
16	{"time":"2026-12-31T01:11:59.098248922Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"e95e17efa12f97c3ab83cde9a8b3b76dec39dedde343b9391e06de117c17e971","hash":"6507e250b7ee5a5a110273bda9e36e3938ab3e778d17b069867c66ad9e981b50"}
17	{"time":"2026-12-31T01:11:59.326984024Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"6507e250b7ee5a5a110273bda9e36e3938ab3e778d17b069867c66ad9e981b50","hash":"ce3e56d7c94203aba56e9be16f501b9cdc5427027df05f63b197678ebfc9a366"}
\.



COPY public.fixpoint_batches (deployment, name, undo, owner, worker, failed, record) FROM stdin;
one	all#1	0	one		0	{"deployment":"one","name":"all#1","owner":"one","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
one	all#2	0	one		0	{"deployment":"one","name":"all#2","owner":"one","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":5,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
two	all#1	0	two		0	{"deployment":"two","name":"all#1","owner":"two","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
two	all#2	0	two		0	{"deployment":"two","name":"all#2","owner":"two","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":4,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
bad	all#1	0	bad		1	{"deployment":"bad","name":"all#1","owner":"bad","worker":"4vu555pkhttp","starts":1,"result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":4,"changed":2,"unreachable":0,"failed":1,"skipped":1,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
two.dry-run.plan	all#1	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#1","owner":"two.dry-run.plan","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
two.dry-run.plan	all#2	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#2","owner":"two.dry-run.plan","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":2,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
killed	all#1	0	killed		0	{"deployment":"killed","name":"all#1","owner":"killed","worker":"4vu555pkhttp","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
killed	all#2	0	killed	4vu555pkhttp	0	{"deployment":"killed","name":"all#2","owner":"killed","worker":"4vu555pkhttp","starts":1}
\.



COPY public.fixpoint_callbacks (deployment, number, record) FROM stdin;
\.



COPY public.fixpoint_deployments (id, seq, root, application, environment, turn, finished, record, job, status, artifact, ended) FROM stdin;
one	1		shop	test	1	1	{"id":"one","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:55.189850101Z","started_at":"2026-12-31T01:11:55.608595595Z","finished_at":"2026-12-31T01:11:55.891329725Z"}	{"job":{"id":"one","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798679515891
waiting	5		shop	prod	0	0	{"id":"waiting","status":"awaiting-approval","detail":"needs 1 more approval(s) before the start: fixpoint approve waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:57.398104606Z","approvals":[{"required":1,"allow_self":true,"timeout":3153600000000000000,"expires":"2126-12-07T01:11:58.932644234Z","review":"4fb227ba3d230de8"}]}	{"job":{"id":"waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"rule":{"name":"prod","environments":["prod"],"approvals":{"required":1,"allow_self":true,"timeout":3153600000000000000},"plan":"required"},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	awaiting-approval	site	0
two	2		shop	test	2	1	{"id":"two","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"one","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:56.03528726Z","started_at":"2026-12-31T01:11:56.139692866Z","finished_at":"2026-12-31T01:11:56.421252519Z"}	{"job":{"id":"two","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798679516421
bad	3		shop	test	3	1	{"id":"bad","status":"failed","detail":"batch all#1: the playbook failed on web1","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:56.532381016Z","started_at":"2026-12-31T01:11:56.632628133Z","finished_at":"2026-12-31T01:11:56.737397385Z"}	{"job":{"id":"bad","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	failed	site	1798679516737
two.dry-run.plan	4		shop	test	0	1	{"id":"two.dry-run.plan","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"dry_run":true,"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:56.866377762Z","started_at":"2026-12-31T01:11:56.900108457Z","finished_at":"2026-12-31T01:11:57.134375664Z"}	{"job":{"id":"two.dry-run.plan","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"dryRun":true,"plan":true,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	succeeded	site	1798679517134
killed	6		shop	other	1	0	{"id":"killed","status":"running","detail":"stage 1 of 1: all","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:59.091839432Z","started_at":"2026-12-31T01:11:59.326508394Z"}	{"job":{"id":"killed","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}	running	site	0
\.



COPY public.fixpoint_events (seq, deployment, name, record) FROM stdin;
1	one	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":1,"time":"2026-12-31T01:11:55.612958311Z","deployment":"one","kind":"start","text":"site 1 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
2	one	f23f43464adf025cf5aeb5150bc692c9	{"seq":2,"time":"2026-12-31T01:11:55.622210882Z","deployment":"one","kind":"stage","text":"stage 1 of 1: all"}
3	one	4e07408562bedb8b60ce05c1decfe3ad	{"seq":3,"time":"2026-12-31T01:11:55.633288043Z","deployment":"one","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"4vu555pkhttp"}
4	one	4b227777d4dd1fc61c6f884f48641d02	{"seq":4,"time":"2026-12-31T01:11:55.751404392Z","deployment":"one","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
5	one	ef2d127de37b942baad06145e54b0c61	{"seq":5,"time":"2026-12-31T01:11:55.755465499Z","deployment":"one","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"4vu555pkhttp"}
6	one	e7f6c011776e8db7cd330b54174fd76f	{"seq":6,"time":"2026-12-31T01:11:55.866828242Z","deployment":"one","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":5,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
7	one	42af43e3616eba4a133a755540a88e6c	{"seq":7,"time":"2026-12-31T01:11:55.892894289Z","deployment":"one","kind":"succeeded","text":"succeeded"}
8	two	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":8,"time":"2026-12-31T01:11:56.143600655Z","deployment":"two","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
9	two	f23f43464adf025cf5aeb5150bc692c9	{"seq":9,"time":"2026-12-31T01:11:56.149245724Z","deployment":"two","kind":"stage","text":"stage 1 of 1: all"}
10	two	4a44dc15364204a80fe80e9039455cc1	{"seq":10,"time":"2026-12-31T01:11:56.156158474Z","deployment":"two","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"4vu555pkhttp"}
11	two	4fc82b26aecb47d2868c4efbe3581732	{"seq":11,"time":"2026-12-31T01:11:56.254577209Z","deployment":"two","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
12	two	6b51d431df5d7f141cbececcf79edf3d	{"seq":12,"time":"2026-12-31T01:11:56.270812053Z","deployment":"two","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"4vu555pkhttp"}
13	two	3fdba35f04dc8c462986c992bcf87554	{"seq":13,"time":"2026-12-31T01:11:56.417358371Z","deployment":"two","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web2","ok":6,"changed":4,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0}]}}
14	two	42af43e3616eba4a133a755540a88e6c	{"seq":14,"time":"2026-12-31T01:11:56.42290897Z","deployment":"two","kind":"succeeded","text":"succeeded"}
15	bad	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":15,"time":"2026-12-31T01:11:56.636994285Z","deployment":"bad","kind":"start","text":"site bad to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
16	bad	f23f43464adf025cf5aeb5150bc692c9	{"seq":16,"time":"2026-12-31T01:11:56.644455364Z","deployment":"bad","kind":"stage","text":"stage 1 of 1: all"}
17	bad	4523540f1504cd17100c4835e85b7eef	{"seq":17,"time":"2026-12-31T01:11:56.649046982Z","deployment":"bad","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"4vu555pkhttp"}
18	bad	4ec9599fc203d176a301536c2e091a19	{"seq":18,"time":"2026-12-31T01:11:56.7301055Z","deployment":"bad","kind":"batch-failed","text":"batch all#1: the playbook failed on web1","batch":"all#1","worker":"4vu555pkhttp","result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":4,"changed":2,"unreachable":0,"failed":1,"skipped":1,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
19	bad	42af43e3616eba4a133a755540a88e6c	{"seq":19,"time":"2026-12-31T01:11:56.738371208Z","deployment":"bad","kind":"failed","text":"failed: batch all#1: the playbook failed on web1"}
20	two.dry-run.plan	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":20,"time":"2026-12-31T01:11:56.901359112Z","deployment":"two.dry-run.plan","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
21	two.dry-run.plan	f23f43464adf025cf5aeb5150bc692c9	{"seq":21,"time":"2026-12-31T01:11:56.904467519Z","deployment":"two.dry-run.plan","kind":"stage","text":"stage 1 of 1: all"}
22	two.dry-run.plan	785f3ec7eb32f30b90cd0fcf3657d388	{"seq":22,"time":"2026-12-31T01:11:56.924667677Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"4vu555pkhttp"}
23	two.dry-run.plan	535fa30d7e25dd8a49f1536779734ec8	{"seq":23,"time":"2026-12-31T01:11:57.020064791Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":3,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
24	two.dry-run.plan	c2356069e9d1e79ca924378153cfbbfb	{"seq":24,"time":"2026-12-31T01:11:57.036111808Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"4vu555pkhttp"}
34	killed	86e50149658661312a9e0b35558d84f6	{"seq":34,"time":"2026-12-31T01:11:59.533988563Z","deployment":"killed","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"4vu555pkhttp"}
25	two.dry-run.plan	b7a56873cd771f2c446d369b649430b6	{"seq":25,"time":"2026-12-31T01:11:57.115962501Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":2,"unreachable":0,"failed":0,"skipped":1,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"ok"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
26	two.dry-run.plan	42af43e3616eba4a133a755540a88e6c	{"seq":26,"time":"2026-12-31T01:11:57.141756797Z","deployment":"two.dry-run.plan","kind":"succeeded","text":"succeeded"}
27	waiting	afc8a68b59381a989be3155554a9cb5d	{"seq":27,"time":"2026-12-31T01:11:57.684403404Z","deployment":"waiting","kind":"planning","text":"making the plan for the approvers"}
28	waiting	59e19706d51d39f66711c2653cd7eb12	{"seq":28,"time":"2026-12-31T01:11:58.938866024Z","deployment":"waiting","kind":"review","text":"to be approved, as review 4fb227ba3d230de8","review":{"artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":["web1","web2"],"params":{"var.format2":"yes"},"plan":{"version":1,"rehearsed":false,"totals":{"add":4,"change":0,"remove":0,"run":5,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","detail":"0644 root:root","tasks":["Write the version"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]},{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","detail":"0644 root:root","tasks":["Write the version"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"binding":true}}
29	waiting	1df2eb0ea3bae4e54f36e2956385bae2	{"seq":29,"time":"2026-12-31T01:11:58.951992142Z","deployment":"waiting","kind":"awaiting-approval","text":"needs 1 more approval(s) before the start: fixpoint approve waiting"}
30	killed	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":30,"time":"2026-12-31T01:11:59.327344742Z","deployment":"killed","kind":"start","text":"site 2 to shop/other: 2 host(s), 1 stage(s), 2 batch(es)"}
31	killed	f23f43464adf025cf5aeb5150bc692c9	{"seq":31,"time":"2026-12-31T01:11:59.342312366Z","deployment":"killed","kind":"stage","text":"stage 1 of 1: all"}
32	killed	e29c9c180c6279b0b02abd6a1801c7c0	{"seq":32,"time":"2026-12-31T01:11:59.356164236Z","deployment":"killed","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"4vu555pkhttp"}
33	killed	c6f3ac57944a531490cd39902d0f7777	{"seq":33,"time":"2026-12-31T01:11:59.482477845Z","deployment":"killed","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"4vu555pkhttp","result":{"touched":true,"hosts":[{"host":"web1","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
\.



COPY public.fixpoint_learnt (deployment, host, record) FROM stdin;
killed	web1	{"names":["token"],"sealed":"olTu4t33vDy0RIuytZkEJn+q6qizijcTJKI1pUvzxQ/ctJGVsvmuCfMgplpaoJ1kWr+mxZEgE4XRVisC4FfKyg=="}
\.



COPY public.fixpoint_logs (seq, deployment, root, record) FROM stdin;
1	one		{"seq":1,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.648042449Z","status":"play","task":"all"}
2	one		{"seq":2,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.700025812Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
3	one		{"seq":3,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.700225139Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
4	one		{"seq":4,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.710585441Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
5	one		{"seq":5,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.710718089Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
6	one		{"seq":6,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.718642007Z","status":"changed","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
7	one		{"seq":7,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.718785151Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
8	one		{"seq":8,"deployment":"one","batch":"all#1","time":"2026-12-31T01:11:55.727000604Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
9	one		{"seq":9,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.766632034Z","status":"play","task":"all"}
10	one		{"seq":10,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.804133714Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
11	one		{"seq":11,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.804296887Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
12	one		{"seq":12,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.811148326Z","status":"changed","host":"web2","task":"Write the version","where":"site.yml:10"}
13	one		{"seq":13,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.814966074Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
14	one		{"seq":14,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.821936987Z","status":"changed","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
15	one		{"seq":15,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.822080902Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
16	one		{"seq":16,"deployment":"one","batch":"all#2","time":"2026-12-31T01:11:55.832037185Z","status":"changed","host":"web2","task":"Restart","handler":true,"where":"site.yml:26"}
17	two		{"seq":17,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.162709916Z","status":"play","task":"all"}
18	two		{"seq":18,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.216373344Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
19	two		{"seq":19,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.216532622Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
20	two		{"seq":20,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.223830376Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
21	two		{"seq":21,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.223963925Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
22	two		{"seq":22,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.226287014Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
23	two		{"seq":23,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.226468735Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
24	two		{"seq":24,"deployment":"two","batch":"all#1","time":"2026-12-31T01:11:56.233852134Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
25	two		{"seq":25,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.28204034Z","status":"play","task":"all"}
26	two		{"seq":26,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.330115059Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
27	two		{"seq":27,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.330309088Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
28	two		{"seq":28,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.346169664Z","status":"changed","host":"web2","task":"Write the version","where":"site.yml:10"}
29	two		{"seq":29,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.351576909Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
30	two		{"seq":30,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.358655286Z","status":"ok","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
31	two		{"seq":31,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.358743578Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
32	two		{"seq":32,"deployment":"two","batch":"all#2","time":"2026-12-31T01:11:56.371133066Z","status":"changed","host":"web2","task":"Restart","handler":true,"where":"site.yml:26"}
33	bad		{"seq":33,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.656765173Z","status":"play","task":"all"}
34	bad		{"seq":34,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.700040652Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
35	bad		{"seq":35,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.700206129Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
36	bad		{"seq":36,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.706709525Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
37	bad		{"seq":37,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.706834051Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
38	bad		{"seq":38,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.710397045Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
39	bad		{"seq":39,"deployment":"bad","batch":"all#1","time":"2026-12-31T01:11:56.710511696Z","status":"failed","host":"web1","task":"Refuse the bad version","where":"site.yml:22","text":"this version does not start"}
40	two.dry-run.plan		{"seq":40,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.940940007Z","status":"play","task":"all"}
41	two.dry-run.plan		{"seq":41,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.984150044Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
42	two.dry-run.plan		{"seq":42,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.984312076Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
43	two.dry-run.plan		{"seq":43,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.986938016Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
44	two.dry-run.plan		{"seq":44,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.987097344Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
45	two.dry-run.plan		{"seq":45,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.990652262Z","status":"ok","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
46	two.dry-run.plan		{"seq":46,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.990790729Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
47	two.dry-run.plan		{"seq":47,"deployment":"two.dry-run.plan","batch":"all#1","time":"2026-12-31T01:11:56.995982963Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
48	two.dry-run.plan		{"seq":48,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.042622499Z","status":"play","task":"all"}
49	two.dry-run.plan		{"seq":49,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.08198242Z","status":"changed","host":"web2","task":"Note the run","where":"site.yml:6"}
50	two.dry-run.plan		{"seq":50,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.082151622Z","status":"ok","host":"web2","task":"Leave a value for the next batch","where":"site.yml:8"}
51	two.dry-run.plan		{"seq":51,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.086686957Z","status":"ok","host":"web2","task":"Write the version","where":"site.yml:10"}
52	two.dry-run.plan		{"seq":52,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.088762262Z","status":"changed","host":"web2","task":"Wait if told to","where":"site.yml:13"}
53	two.dry-run.plan		{"seq":53,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.095243399Z","status":"ok","host":"web2","task":"Use what format 2 keeps","where":"site.yml:16"}
54	two.dry-run.plan		{"seq":54,"deployment":"two.dry-run.plan","batch":"all#2","time":"2026-12-31T01:11:57.09531826Z","status":"skipped","host":"web2","task":"Refuse the bad version","where":"site.yml:22"}
55	killed		{"seq":55,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.364376454Z","status":"play","task":"all"}
56	killed		{"seq":56,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.43916206Z","status":"changed","host":"web1","task":"Note the run","where":"site.yml:6"}
57	killed		{"seq":57,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.439300657Z","status":"ok","host":"web1","task":"Leave a value for the next batch","where":"site.yml:8"}
58	killed		{"seq":58,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.452803566Z","status":"changed","host":"web1","task":"Write the version","where":"site.yml:10"}
59	killed		{"seq":59,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.452912228Z","status":"skipped","host":"web1","task":"Wait if told to","where":"site.yml:13"}
60	killed		{"seq":60,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.457456255Z","status":"changed","host":"web1","task":"Use what format 2 keeps","where":"site.yml:16"}
61	killed		{"seq":61,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.457530016Z","status":"skipped","host":"web1","task":"Refuse the bad version","where":"site.yml:22"}
62	killed		{"seq":62,"deployment":"killed","batch":"all#1","time":"2026-12-31T01:11:59.47152585Z","status":"changed","host":"web1","task":"Restart","handler":true,"where":"site.yml:26"}
\.



COPY public.fixpoint_passwords (place, path, sealed) FROM stdin;
shop/test/site	credentials/db	W7CfH19ERxGPfg3SYieIdS9izgR3ATOlEPb/BEhhhdqDXKCUkgrnFpsjLmxPv574kg==
shop/other/site	credentials/db	c3lEl2sjWtidEeEf7AEZTl/R7H5nJrvVx/zpI1IZH8Gr7UL8ryw+U+hZzN+/Vh3ZQg==
\.



COPY public.fixpoint_pending (place, host, record) FROM stdin;
shop/test/site	web1	{"host":"web1","deployment":"bad","project":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0 site.yml","pending":[{"play":"dcaeca0889c8039c","task":"8c572a2b6c385be4","where":"site.yml:10","notified":["6b983a81e5e8099e4e23a368"]}]}
shop/other/site	web2	{"host":"web2","deployment":"killed","project":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0 site.yml","pending":[{"play":"dcaeca0889c8039c","task":"8c572a2b6c385be4","where":"site.yml:10","notified":["6b983a81e5e8099e4e23a368"]}]}
\.



COPY public.fixpoint_plans (deployment, batch, record) FROM stdin;
waiting	all#1	{"format":"fixpoint saved plan","version":1,"id":"HQBB6UM7HQOT6D2LC6PPE53INS","made":"2026-12-31T01:11:57Z","inputs":{"extra_vars":"","hosts":null,"files":null,"roots":null},"summary":{"version":1,"rehearsed":false,"totals":{"add":2,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","detail":"0644 root:root","tasks":["Write the version"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"steps":[{"host":"web1","use":"9e4d342b7692dc86","task":"Note the run","changed":true,"changes":[{"label":"echo prod web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","kind":"effect","name":"ab1834de4bb243b06c39092d","before":"c24af7917dcb768b64998804"}]},{"host":"web1","use":"93a5f52b6ff9c3d5","task":"Leave a value for the next batch"},{"host":"web1","use":"8c572a2b6c385be4","task":"Write the version","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web1","kind":"file","name":"56df9b8144dfcfdd1c60263d","alters":["exists","content","type","mode","owner","group"],"before":"f79fdf9cd3ffbd381b93fb86","after":{"content":"ea7daa1ae42095558bca6570","exists":"fd95dd026ac0f85a4a9edef3","extended attributes":"3aadbc5c8c24a03f3d22f629","flags":"e5c8d5daa010aed38d5ccf15","group":"b5075c62b54722bdc55c4e9b","label":"7ab79b2ab806404661c59f07","mode":"01c009eaa6e77dfbd3dbd56b","owner":"4f53370ae030a06915a47d77","target":"4d64d2d595229464d01cf9eb","type":"0539bd1362b6dcbf1ef2d91f"}}]},{"host":"web1","use":"84213b2b67b288ab","task":"Wait if told to"},{"host":"web1","use":"796c582b610dcef2","task":"Use what format 2 keeps","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web1.secrets","varies":["content"],"kind":"file","name":"ed2c17512ba70ea712af05c6","alters":["exists","content","type","mode","owner","group"],"before":"f79fdf9cd3ffbd381b93fb86","after":{"content":"*","exists":"fd95dd026ac0f85a4a9edef3","extended attributes":"3aadbc5c8c24a03f3d22f629","flags":"e5c8d5daa010aed38d5ccf15","group":"b5075c62b54722bdc55c4e9b","label":"7ab79b2ab806404661c59f07","mode":"01c009eaa6e77dfbd3dbd56b","owner":"4f53370ae030a06915a47d77","target":"4d64d2d595229464d01cf9eb","type":"0539bd1362b6dcbf1ef2d91f"}}]},{"host":"web1","use":"7304a92b5e10c4b1","task":"Refuse the bad version"},{"host":"web1","use":"ea9700ac6fcf7408","task":"Restart","changed":true,"changes":[{"label":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web1 /tmp/fixpoint-stored-deploys/hosts/prod-web1.running","kind":"effect","name":"1e212a1bf04a5486cd30877a","before":"c24af7917dcb768b64998804"}]}]}
waiting	all#2	{"format":"fixpoint saved plan","version":1,"id":"JF6CZB2EIDMNRZPP6CA3D72BTC","made":"2026-12-31T01:11:57Z","inputs":{"extra_vars":"","hosts":null,"files":null,"roots":null},"summary":{"version":1,"rehearsed":false,"totals":{"add":2,"change":0,"remove":0,"run":3,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","detail":"0644 root:root","tasks":["Write the version"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]},{"action":"add","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","detail":"0644 root:root","tasks":["Use what format 2 keeps"],"varies":["content"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"changed"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]},"steps":[{"host":"web2","use":"9e4d342b7692dc86","task":"Note the run","changed":true,"changes":[{"label":"echo prod web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","kind":"effect","name":"3a8a77dcf5d250ac23ba3647","before":"0b0f62e3592397672222d19b"}]},{"host":"web2","use":"93a5f52b6ff9c3d5","task":"Leave a value for the next batch"},{"host":"web2","use":"8c572a2b6c385be4","task":"Write the version","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web2","kind":"file","name":"b2803a9f8e548683ebebdf29","alters":["exists","content","type","mode","owner","group"],"before":"0057291c4fb31c09785fe4fa","after":{"content":"53cbde25bb7931e4354ccc28","exists":"a332731b526bc4ced86d5b08","extended attributes":"20abbe29d031f075f94dc34b","flags":"35b284f2b470fca32c4850c1","group":"64731cf43352273e567f9724","label":"7edbe7917161622d29ddd028","mode":"c134c8c380367356636d6536","owner":"ad9e5faba06ed651d731a1a9","target":"5c13b9228fbeed4c2737754e","type":"7546c3b1f1878e1a4743b0a6"}}]},{"host":"web2","use":"84213b2b67b288ab","task":"Wait if told to","changed":true,"changes":[{"label":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","kind":"effect","name":"ae362e78c505876111234d36","before":"0b0f62e3592397672222d19b"}]},{"host":"web2","use":"796c582b610dcef2","task":"Use what format 2 keeps","changed":true,"changes":[{"label":"/tmp/fixpoint-stored-deploys/hosts/prod-web2.secrets","varies":["content"],"kind":"file","name":"8a4cbf0b7ac18073e2bbeba3","alters":["exists","content","type","mode","owner","group"],"before":"0057291c4fb31c09785fe4fa","after":{"content":"*","exists":"a332731b526bc4ced86d5b08","extended attributes":"20abbe29d031f075f94dc34b","flags":"35b284f2b470fca32c4850c1","group":"64731cf43352273e567f9724","label":"7edbe7917161622d29ddd028","mode":"c134c8c380367356636d6536","owner":"ad9e5faba06ed651d731a1a9","target":"5c13b9228fbeed4c2737754e","type":"7546c3b1f1878e1a4743b0a6"}}]},{"host":"web2","use":"7304a92b5e10c4b1","task":"Refuse the bad version"},{"host":"web2","use":"ea9700ac6fcf7408","task":"Restart","changed":true,"changes":[{"label":"cp /tmp/fixpoint-stored-deploys/hosts/prod-web2 /tmp/fixpoint-stored-deploys/hosts/prod-web2.running","kind":"effect","name":"933cd713a282930b6922ccec","before":"0b0f62e3592397672222d19b"}]}]}
\.



COPY public.fixpoint_pruned (id, status) FROM stdin;
\.



COPY public.fixpoint_schedules (name, record) FROM stdin;
yearly	{"name":"yearly","job":{"id":"","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop"},"targets":[{"host":"web1"},{"host":"web2"}],"params":{"var.format2":"yes"},"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"schedule":{"cron":"0 0 29 2 *","timezone":"UTC","name":"yearly"},"own":{"id":"","application":"","environment":"","artifact":{"type":"","name":"","source":""},"params":{"var.format2":"yes"},"onFailure":"","afterTimeout":0}},"created_by":"fixpoint","paused":true,"next":"2028-02-29T00:00:00Z"}
\.



COPY public.fixpoint_schema (version) FROM stdin;
1
2
\.



COPY public.fixpoint_turns (seq, application, environment, owner) FROM stdin;
1	shop	other	killed
\.



COPY public.fixpoint_workers (id, expires) FROM stdin;
4vu555pkhttp	1798679522665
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



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_deployment_name_key UNIQUE (deployment, name);



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_pkey PRIMARY KEY (seq);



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



ALTER TABLE ONLY public.fixpoint_turns
    ADD CONSTRAINT fixpoint_turns_pkey PRIMARY KEY (seq);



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



CREATE INDEX fixpoint_deployments_listed ON public.fixpoint_deployments USING btree (application, environment, seq);



CREATE INDEX fixpoint_deployments_place ON public.fixpoint_deployments USING btree (application, environment, turn);



CREATE INDEX fixpoint_deployments_root ON public.fixpoint_deployments USING btree (root);



CREATE INDEX fixpoint_deployments_status ON public.fixpoint_deployments USING btree (status, seq);



CREATE INDEX fixpoint_events_order ON public.fixpoint_events USING btree (deployment, seq);



CREATE INDEX fixpoint_logs_deployment ON public.fixpoint_logs USING btree (deployment, seq);



CREATE INDEX fixpoint_logs_root ON public.fixpoint_logs USING btree (root, seq);



CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();



ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;




