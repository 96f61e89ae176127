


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



CREATE TABLE public.fixpoint_deployments (
    id text NOT NULL,
    seq bigint NOT NULL,
    root text NOT NULL,
    application text NOT NULL,
    environment text NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    finished bigint DEFAULT 0 NOT NULL,
    record text NOT NULL,
    job text NOT NULL
);



CREATE TABLE public.fixpoint_events (
    seq bigint NOT NULL,
    deployment text NOT NULL,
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
63630f0c-7d02-43e8-8d4b-3dacd8968e8a	1	1798679504440	1798679504440	fixpoint
\.



COPY dbos.dbos_migrations (version) FROM stdin;
130
\.



COPY dbos.event_dispatch_kv (service_name, workflow_fn_name, key, value, update_seq, update_time) FROM stdin;
\.



COPY dbos.notifications (destination_uuid, topic, message, created_at_epoch_ms, message_uuid, serialization, consumed, consumed_by_function_id) FROM stdin;
\.



COPY dbos.operation_outputs (workflow_uuid, function_id, function_name, output, error, child_workflow_id, started_at_epoch_ms, completed_at_epoch_ms, serialization, application_name, retention_timestamp) FROM stdin;
one	0	after	e30=	\N	\N	1798679504532	1798679504542	DBOS_JSON	fixpoint	1798679504543
one	1	rule	__DBOS_NIL	\N	\N	1798679504548	1798679504549	DBOS_JSON	fixpoint	1798679504550
one	2	requires	e30=	\N	\N	1798679504550	1798679504551	DBOS_JSON	fixpoint	1798679504552
one	3	turn one	e30=	\N	\N	1798679504553	1798679504589	DBOS_JSON	fixpoint	1798679504590
one	4	start	e30=	\N	\N	1798679504590	1798679504636	DBOS_JSON	fixpoint	1798679504636
one	5	stage all	e30=	\N	\N	1798679504638	1798679504643	DBOS_JSON	fixpoint	1798679504644
one	6	batch all#1 of one	e30=	\N	\N	1798679504645	1798679504787	DBOS_JSON	fixpoint	1798679504793
one	7	batch all#2 of one	e30=	\N	\N	1798679504794	1798679504901	DBOS_JSON	fixpoint	1798679504901
one	8	post-test	e30=	\N	\N	1798679504902	1798679504905	DBOS_JSON	fixpoint	1798679504905
one	9	finish	dHJ1ZQ==	\N	\N	1798679504908	1798679504912	DBOS_JSON	fixpoint	1798679504913
two	0	after	e30=	\N	\N	1798679505391	1798679505396	DBOS_JSON	fixpoint	1798679505396
two	1	rule	__DBOS_NIL	\N	\N	1798679505397	1798679505399	DBOS_JSON	fixpoint	1798679505400
two	2	requires	e30=	\N	\N	1798679505403	1798679505412	DBOS_JSON	fixpoint	1798679505412
two	3	turn two	e30=	\N	\N	1798679505413	1798679505423	DBOS_JSON	fixpoint	1798679505424
two	4	start	e30=	\N	\N	1798679505434	1798679505437	DBOS_JSON	fixpoint	1798679505437
two	5	stage all	e30=	\N	\N	1798679505437	1798679505445	DBOS_JSON	fixpoint	1798679505446
two	6	batch all#1 of two	e30=	\N	\N	1798679505446	1798679505557	DBOS_JSON	fixpoint	1798679505558
two	7	batch all#2 of two	e30=	\N	\N	1798679505562	1798679505709	DBOS_JSON	fixpoint	1798679505709
two	8	post-test	e30=	\N	\N	1798679505710	1798679505716	DBOS_JSON	fixpoint	1798679505717
two	9	finish	dHJ1ZQ==	\N	\N	1798679505717	1798679505722	DBOS_JSON	fixpoint	1798679505722
bad	0	after	e30=	\N	\N	1798679505937	1798679505938	DBOS_JSON	fixpoint	1798679505939
bad	1	rule	__DBOS_NIL	\N	\N	1798679505939	1798679505939	DBOS_JSON	fixpoint	1798679505940
bad	2	requires	e30=	\N	\N	1798679505940	1798679505941	DBOS_JSON	fixpoint	1798679505941
bad	3	turn bad	e30=	\N	\N	1798679505941	1798679505942	DBOS_JSON	fixpoint	1798679505943
bad	4	start	e30=	\N	\N	1798679505942	1798679505945	DBOS_JSON	fixpoint	1798679505945
bad	5	stage all	e30=	\N	\N	1798679505945	1798679505947	DBOS_JSON	fixpoint	1798679505947
bad	6	batch all#1 of bad	eyJzdGF0dXMiOiJmYWlsZWQiLCJkZXRhaWwiOiJiYXRjaCBhbGwjMTogdGhlIHBsYXlib29rIGZhaWxlZCBvbiB3ZWIxIn0=	\N	\N	1798679505947	1798679506005	DBOS_JSON	fixpoint	1798679506005
bad	7	finish	dHJ1ZQ==	\N	\N	1798679506008	1798679506019	DBOS_JSON	fixpoint	1798679506019
two.dry-run.plan	0	after	e30=	\N	\N	1798679506212	1798679506217	DBOS_JSON	fixpoint	1798679506218
two.dry-run.plan	1	start	e30=	\N	\N	1798679506220	1798679506231	DBOS_JSON	fixpoint	1798679506232
two.dry-run.plan	2	stage all	e30=	\N	\N	1798679506233	1798679506244	DBOS_JSON	fixpoint	1798679506248
two.dry-run.plan	3	batch all#1 of two.dry-run.plan	e30=	\N	\N	1798679506251	1798679506349	DBOS_JSON	fixpoint	1798679506349
two.dry-run.plan	4	batch all#2 of two.dry-run.plan	e30=	\N	\N	1798679506350	1798679506432	DBOS_JSON	fixpoint	1798679506432
two.dry-run.plan	5	finish	dHJ1ZQ==	\N	\N	1798679506433	1798679506438	DBOS_JSON	fixpoint	1798679506439
waiting	0	after	e30=	\N	\N	1798679506728	1798679506730	DBOS_JSON	fixpoint	1798679506730
waiting	1	rule	eyJuYW1lIjoicHJvZCIsImVudmlyb25tZW50cyI6WyJwcm9kIl0sImFwcHJvdmFscyI6eyJyZXF1aXJlZCI6MSwiYWxsb3dfc2VsZiI6dHJ1ZSwidGltZW91dCI6MzE1MzYwMDAwMDAwMDAwMDAwMH19	\N	\N	1798679506731	1798679506731	DBOS_JSON	fixpoint	1798679506732
waiting	2	requires	e30=	\N	\N	1798679506732	1798679506732	DBOS_JSON	fixpoint	1798679506733
killed	0	after	e30=	\N	\N	1798679506986	1798679506987	DBOS_JSON	fixpoint	1798679506988
killed	1	rule	__DBOS_NIL	\N	\N	1798679506994	1798679507002	DBOS_JSON	fixpoint	1798679507003
killed	2	requires	e30=	\N	\N	1798679507004	1798679507010	DBOS_JSON	fixpoint	1798679507011
killed	3	turn killed	e30=	\N	\N	1798679507011	1798679507024	DBOS_JSON	fixpoint	1798679507025
killed	4	start	e30=	\N	\N	1798679507026	1798679507043	DBOS_JSON	fixpoint	1798679507044
killed	5	stage all	e30=	\N	\N	1798679507047	1798679507054	DBOS_JSON	fixpoint	1798679507055
killed	6	batch all#1 of killed	e30=	\N	\N	1798679507058	1798679507188	DBOS_JSON	fixpoint	1798679507189
\.



COPY dbos.queues (queue_id, name, concurrency, worker_concurrency, rate_limit_max, rate_limit_period_sec, priority_enabled, partition_queue, polling_interval_sec, created_at, updated_at, application_name, partition_concurrency, partition_worker_concurrency, partition_rate_limit_max, partition_rate_limit_period_sec) FROM stdin;
bfc7b936-3529-4ca3-a657-e265526d79f5	worker-gu5qik3u6ub7	\N	\N	\N	\N	f	f	0.1	1798679504424	1798679504424	fixpoint	\N	\N	\N	\N
\.



COPY dbos.streams (workflow_uuid, key, value, "offset", function_id, serialization) FROM stdin;
\.



COPY dbos.workflow_events (workflow_uuid, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_events_history (workflow_uuid, function_id, key, value, serialization) FROM stdin;
\.



COPY dbos.workflow_input (workflow_uuid, inputs, retention_timestamp) FROM stdin;
one	Im9uZSI=	1798679504509
two	InR3byI=	1798679505387
bad	ImJhZCI=	1798679505920
two.dry-run.plan	InR3by5kcnktcnVuLnBsYW4i	1798679506204
waiting	IndhaXRpbmci	1798679506726
killed	ImtpbGxlZCI=	1798679506985
\.



COPY dbos.workflow_output (workflow_uuid, output, error, retention_timestamp) FROM stdin;
one	dHJ1ZQ==		1798679504913
two	dHJ1ZQ==		1798679505723
bad	dHJ1ZQ==		1798679506021
two.dry-run.plan	dHJ1ZQ==		1798679506441
\.



COPY dbos.workflow_schedules (schedule_id, schedule_name, workflow_name, workflow_class_name, schedule, status, context, last_fired_at, automatic_backfill, cron_timezone, queue_name, application_name) FROM stdin;
\.



COPY dbos.workflow_status (workflow_uuid, status, name, authenticated_user, assumed_role, authenticated_roles, request, output, error, executor_id, created_at, updated_at, application_version, application_id, class_name, config_name, recovery_attempts, queue_name, workflow_timeout_ms, workflow_deadline_epoch_ms, inputs, started_at_epoch_ms, deduplication_id, priority, queue_partition_key, forked_from, owner_xid, parent_workflow_id, serialization, delay_until_epoch_ms, was_forked_from, rate_limited, completed_at, attributes, schedule_name, debounce_deadline_epoch_ms, is_debounced, application_name, creator_xid, suspend_key) FROM stdin;
one	SUCCESS	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679504509	1798679504913	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679504913	\N	\N	\N	f	fixpoint	67edb6a2-b27a-4af0-86c6-85fd35a466f1	\N
two	SUCCESS	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679505387	1798679505723	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679505723	\N	\N	\N	f	fixpoint	c64116db-8f70-4b1f-ae4c-00568da4e480	\N
bad	SUCCESS	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679505920	1798679506021	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679506021	\N	\N	\N	f	fixpoint	323d64e5-a851-465b-9272-379dc6277b6d	\N
two.dry-run.plan	SUCCESS	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679506204	1798679506441	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	DBOS_JSON	\N	f	f	1798679506441	\N	\N	\N	f	fixpoint	7ee1818c-e4aa-4362-92ab-3a3dd0eaedad	\N
waiting	PENDING	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679506726	1798679506726	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	a77f8c7f-a4b2-4dfe-ae46-b43795072fc8	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	a77f8c7f-a4b2-4dfe-ae46-b43795072fc8	\N
killed	PENDING	deploy			null	\N	\N	\N	gu5qik3u6ub7	1798679506985	1798679506985	1		\N	\N	1	\N	\N	\N	\N	\N	\N	0	\N	\N	7d2f5ee5-7ef1-4c0d-b3a1-78ed3d71db46	\N	DBOS_JSON	\N	f	f	\N	\N	\N	\N	f	fixpoint	7d2f5ee5-7ef1-4c0d-b3a1-78ed3d71db46	\N
\.



COPY public.fixpoint_audit (seq, line) FROM stdin;
1	{"time":"2026-12-31T01:11:44.008216899Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"","hash":"6e5c7d1b5b60f794cb7681cb455c84590e7a2527c88a86a092aa8a0a363be9bb"}
2	{"time":"2026-12-31T01:11:44.620172404Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"6e5c7d1b5b60f794cb7681cb455c84590e7a2527c88a86a092aa8a0a363be9bb","hash":"1e5892df2bd31334e7234b62331fe5fb957e9f91eb0e068e34c3731bf7e1fa01"}
3	{"time":"2026-12-31T01:11:44.909594108Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"one","application":"shop","environment":"test","version":"1","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"1e5892df2bd31334e7234b62331fe5fb957e9f91eb0e068e34c3731bf7e1fa01","hash":"b5a91f889d23576689d7fdc81670a1908eb958b8357b06c4a8462c439ffe1186"}
4	{"time":"2026-12-31T01:11:45.043183605Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"b5a91f889d23576689d7fdc81670a1908eb958b8357b06c4a8462c439ffe1186","hash":"ec6a80ec079f8558f8ecfca6bab456095544e8eceacd4b73a2b79cb558ac6b54"}
5	{"time":"2026-12-31T01:11:45.436040387Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"ec6a80ec079f8558f8ecfca6bab456095544e8eceacd4b73a2b79cb558ac6b54","hash":"768630c77716a730d83749f68d8305173f59e09e8b46461009d2486e6e25af2f"}
6	{"time":"2026-12-31T01:11:45.719880345Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"768630c77716a730d83749f68d8305173f59e09e8b46461009d2486e6e25af2f","hash":"3c2591bcca29a645db8ce685132e0958711164e246a37fa9d1aa80cdf42a6e2e"}
7	{"time":"2026-12-31T01:11:45.845436531Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"3c2591bcca29a645db8ce685132e0958711164e246a37fa9d1aa80cdf42a6e2e","hash":"e07c643c4918abc067bb246b6747cb1094c800e0dfd529b0a55dff5bf6ad3ada"}
8	{"time":"2026-12-31T01:11:45.944941667Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"e07c643c4918abc067bb246b6747cb1094c800e0dfd529b0a55dff5bf6ad3ada","hash":"fb34308fea8bca95e7dadbcf39ec5b275d9f36c4cbf774086bf2522b25325118"}
9	{"time":"2026-12-31T01:11:46.015968557Z","actor":"fixpoint","action":"finish","outcome":"failed","deployment":"bad","application":"shop","environment":"test","version":"bad","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","reason":"batch all#1: the playbook failed on web1","prev_hash":"fb34308fea8bca95e7dadbcf39ec5b275d9f36c4cbf774086bf2522b25325118","hash":"128c794bc302e5bd955a8a2e22744e883385b920861334d742690783a364787b"}
10	{"time":"2026-12-31T01:11:46.14419792Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"128c794bc302e5bd955a8a2e22744e883385b920861334d742690783a364787b","hash":"692c1e7c085aeb2bf0b83ef89dd0af910796057bbb4861bab25394633b12165a"}
11	{"time":"2026-12-31T01:11:46.223885213Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"692c1e7c085aeb2bf0b83ef89dd0af910796057bbb4861bab25394633b12165a","hash":"96d3431ccb9e94d5fc782ae2fc915537d69b7ec6ea08aaedf09037ff2b78fe69"}
12	{"time":"2026-12-31T01:11:46.436270348Z","actor":"fixpoint","action":"finish","outcome":"succeeded","deployment":"two.dry-run.plan","application":"shop","environment":"test","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"96d3431ccb9e94d5fc782ae2fc915537d69b7ec6ea08aaedf09037ff2b78fe69","hash":"c723781f7c84aeff64a18473df358c20cdec97917f8ecfdb7e55632aa225ef0d"}
13	{"time":"2026-12-31T01:11:46.61602522Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"waiting","application":"shop","environment":"prod","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"c723781f7c84aeff64a18473df358c20cdec97917f8ecfdb7e55632aa225ef0d","hash":"5758441dce7e9e5e64612fd8d6d0e6496bdd103c8b990a89d72dcd0102910893"}
14	{"time":"2026-12-31T01:11:46.928961195Z","actor":"fixpoint","action":"submit","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"5758441dce7e9e5e64612fd8d6d0e6496bdd103c8b990a89d72dcd0102910893","hash":"eb2d79ba96ef5e211d9f5b5f76a6f4b69212aa5aa05f7a0a941eb2e1745bd21f"}
15	{"time":"2026-12-31T01:11:47.035872182Z","actor":"fixpoint","action":"start","outcome":"success","deployment":"killed","application":"shop","environment":"other","version":"2","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0","prev_hash":"eb2d79ba96ef5e211d9f5b5f76a6f4b69212aa5aa05f7a0a941eb2e1745bd21f","hash":"f576c373b1d8ce2f63fa997d3e17c9059615c5a54360a4767f4f499ed20918e4"}
\.



COPY public.fixpoint_batches (deployment, name, undo, owner, worker, failed, record) FROM stdin;
one	all#1	0	one		0	{"deployment":"one","name":"all#1","owner":"one","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
one	all#2	0	one		0	{"deployment":"one","name":"all#2","owner":"one","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
two	all#1	0	two		0	{"deployment":"two","name":"all#1","owner":"two","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
two	all#2	0	two		0	{"deployment":"two","name":"all#2","owner":"two","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
bad	all#1	0	bad		1	{"deployment":"bad","name":"all#1","owner":"bad","worker":"gu5qik3u6ub7","starts":1,"result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":3,"changed":2,"unreachable":0,"failed":1,"skipped":2,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
two.dry-run.plan	all#1	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#1","owner":"two.dry-run.plan","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"skipped"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
two.dry-run.plan	all#2	0	two.dry-run.plan		0	{"deployment":"two.dry-run.plan","name":"all#2","owner":"two.dry-run.plan","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web2","ok":4,"changed":2,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"skipped"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
killed	all#1	0	killed		0	{"deployment":"killed","name":"all#1","owner":"killed","worker":"gu5qik3u6ub7","starts":1,"result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
killed	all#2	0	killed	gu5qik3u6ub7	0	{"deployment":"killed","name":"all#2","owner":"killed","worker":"gu5qik3u6ub7","starts":1}
\.



COPY public.fixpoint_deployments (id, seq, root, application, environment, turn, finished, record, job) FROM stdin;
one	1		shop	test	1	1	{"id":"one","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:44.000105261Z","started_at":"2026-12-31T01:11:44.595986551Z","finished_at":"2026-12-31T01:11:44.909091879Z"}	{"job":{"id":"one","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"1","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}
two	2		shop	test	2	1	{"id":"two","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"one","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:45.035002959Z","started_at":"2026-12-31T01:11:45.435465669Z","finished_at":"2026-12-31T01:11:45.718739524Z"}	{"job":{"id":"two","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}
bad	3		shop	test	3	1	{"id":"bad","status":"failed","detail":"batch all#1: the playbook failed on web1","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:45.843153556Z","started_at":"2026-12-31T01:11:45.944057899Z","finished_at":"2026-12-31T01:11:46.01143094Z"}	{"job":{"id":"bad","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"bad","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}
waiting	5		shop	prod	0	0	{"id":"waiting","status":"awaiting-approval","detail":"needs 1 more approval(s) before the start: fixpoint approve waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:46.609460299Z","approvals":[{"required":1,"allow_self":true,"timeout":3153600000000000000,"expires":"2126-12-07T01:11:46.734070839Z"}]}	{"job":{"id":"waiting","application":"shop","environment":"prod","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000},"rule":{"name":"prod","environments":["prod"],"approvals":{"required":1,"allow_self":true,"timeout":3153600000000000000}}}
two.dry-run.plan	4		shop	test	0	1	{"id":"two.dry-run.plan","status":"succeeded","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"dry_run":true,"on_failure":"stop","previous":"two","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:46.134883107Z","started_at":"2026-12-31T01:11:46.223317937Z","finished_at":"2026-12-31T01:11:46.435246501Z"}	{"job":{"id":"two.dry-run.plan","application":"shop","environment":"test","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000,"dryRun":true,"plan":true},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}
killed	6		shop	other	1	0	{"id":"killed","status":"running","detail":"stage 1 of 1: all","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"on_failure":"stop","submitted_by":"fixpoint","submitted_at":"2026-12-31T01:11:46.920146478Z","started_at":"2026-12-31T01:11:47.032545951Z"}	{"job":{"id":"killed","application":"shop","environment":"other","artifact":{"type":"ansible","name":"site","version":"2","source":"/tmp/fixpoint-stored-deploys/shop","sha256":"cf2ec235bd4a290a65525f7b3dfb5cf74eb5008fd50e2f7635e682e5dfba5bd0"},"targets":[{"host":"web1"},{"host":"web2"}],"rollout":{"maxUnavailable":"1","onFailure":"stop","health":{"alerts":{}}},"onFailure":"stop","afterTimeout":86400000000000},"stages":[{"name":"all","wave":"all","passes":[{"name":"all","batches":[{"name":"all#1","targets":[{"host":"web1"}]},{"name":"all#2","targets":[{"host":"web2"}]}]}]}]}
\.



COPY public.fixpoint_events (seq, deployment, name, record) FROM stdin;
1	one	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":1,"time":"2026-12-31T01:11:44.009921371Z","deployment":"one","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
2	one	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":2,"time":"2026-12-31T01:11:44.628219105Z","deployment":"one","kind":"start","text":"site 1 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
3	one	f23f43464adf025cf5aeb5150bc692c9	{"seq":3,"time":"2026-12-31T01:11:44.642762807Z","deployment":"one","kind":"stage","text":"stage 1 of 1: all"}
4	one	4b227777d4dd1fc61c6f884f48641d02	{"seq":4,"time":"2026-12-31T01:11:44.652678196Z","deployment":"one","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"gu5qik3u6ub7"}
5	one	ef2d127de37b942baad06145e54b0c61	{"seq":5,"time":"2026-12-31T01:11:44.783837018Z","deployment":"one","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
6	one	e7f6c011776e8db7cd330b54174fd76f	{"seq":6,"time":"2026-12-31T01:11:44.796521672Z","deployment":"one","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"gu5qik3u6ub7"}
7	one	7902699be42c8a8e46fbbb4501726517	{"seq":7,"time":"2026-12-31T01:11:44.900225665Z","deployment":"one","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
8	one	42af43e3616eba4a133a755540a88e6c	{"seq":8,"time":"2026-12-31T01:11:44.912038444Z","deployment":"one","kind":"succeeded","text":"succeeded"}
9	two	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":9,"time":"2026-12-31T01:11:45.048586384Z","deployment":"two","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
10	two	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":10,"time":"2026-12-31T01:11:45.436489086Z","deployment":"two","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
11	two	f23f43464adf025cf5aeb5150bc692c9	{"seq":11,"time":"2026-12-31T01:11:45.443719159Z","deployment":"two","kind":"stage","text":"stage 1 of 1: all"}
12	two	6b51d431df5d7f141cbececcf79edf3d	{"seq":12,"time":"2026-12-31T01:11:45.451729487Z","deployment":"two","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"gu5qik3u6ub7"}
13	two	3fdba35f04dc8c462986c992bcf87554	{"seq":13,"time":"2026-12-31T01:11:45.555684364Z","deployment":"two","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
14	two	8527a891e224136950ff32ca212b45bc	{"seq":14,"time":"2026-12-31T01:11:45.570648062Z","deployment":"two","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"gu5qik3u6ub7"}
15	two	e629fa6598d732768f7c726b4b621285	{"seq":15,"time":"2026-12-31T01:11:45.708328947Z","deployment":"two","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web2","ok":5,"changed":4,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0}]}}
16	two	42af43e3616eba4a133a755540a88e6c	{"seq":16,"time":"2026-12-31T01:11:45.720709852Z","deployment":"two","kind":"succeeded","text":"succeeded"}
17	bad	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":17,"time":"2026-12-31T01:11:45.852597001Z","deployment":"bad","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
18	bad	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":18,"time":"2026-12-31T01:11:45.945155456Z","deployment":"bad","kind":"start","text":"site bad to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
19	bad	f23f43464adf025cf5aeb5150bc692c9	{"seq":19,"time":"2026-12-31T01:11:45.946857785Z","deployment":"bad","kind":"stage","text":"stage 1 of 1: all"}
20	bad	f5ca38f748a1d6eaf726b8a42fb575c3	{"seq":20,"time":"2026-12-31T01:11:45.948508377Z","deployment":"bad","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"gu5qik3u6ub7"}
21	bad	6f4b6612125fb3a0daecd2799dfd6c9c	{"seq":21,"time":"2026-12-31T01:11:46.00490419Z","deployment":"bad","kind":"batch-failed","text":"batch all#1: the playbook failed on web1","batch":"all#1","worker":"gu5qik3u6ub7","result":{"error":"the playbook failed on web1","touched":true,"hosts":[{"host":"web1","ok":3,"changed":2,"unreachable":0,"failed":1,"skipped":2,"rescued":0,"ignored":0,"failure":"task \\"Refuse the bad version\\" (site.yml:22:7): this version does not start"}]}}
22	bad	42af43e3616eba4a133a755540a88e6c	{"seq":22,"time":"2026-12-31T01:11:46.016727329Z","deployment":"bad","kind":"failed","text":"failed: batch all#1: the playbook failed on web1"}
23	two.dry-run.plan	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":23,"time":"2026-12-31T01:11:46.146210362Z","deployment":"two.dry-run.plan","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
24	two.dry-run.plan	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":24,"time":"2026-12-31T01:11:46.228210243Z","deployment":"two.dry-run.plan","kind":"start","text":"site 2 to shop/test: 2 host(s), 1 stage(s), 2 batch(es)"}
25	two.dry-run.plan	f23f43464adf025cf5aeb5150bc692c9	{"seq":25,"time":"2026-12-31T01:11:46.236873735Z","deployment":"two.dry-run.plan","kind":"stage","text":"stage 1 of 1: all"}
26	two.dry-run.plan	5f9c4ab08cac7457e9111a30e4664920	{"seq":26,"time":"2026-12-31T01:11:46.26103451Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"gu5qik3u6ub7"}
37	killed	7a61b53701befdae0eeeffaecc73f14e	{"seq":37,"time":"2026-12-31T01:11:47.183806965Z","deployment":"killed","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0}]}}
27	two.dry-run.plan	670671cd97404156226e507973f2ab83	{"seq":27,"time":"2026-12-31T01:11:46.348839967Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#1 succeeded","batch":"all#1","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web1","ok":4,"changed":3,"unreachable":0,"failed":0,"skipped":3,"rescued":0,"ignored":0,"changes":["Note the run","Write the version","Restart"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":1,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web1","resources":[{"action":"run","kind":"command","name":"echo test web1 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"change","kind":"file","name":"/tmp/fixpoint-stored-deploys/hosts/test-web1","detail":"content","tasks":["Write the version"]},{"action":"run","kind":"command","name":"cp /tmp/fixpoint-stored-deploys/hosts/test-web1 /tmp/fixpoint-stored-deploys/hosts/test-web1.running","tasks":["Restart"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"changed"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"skipped"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"skipped"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"},{"name":"Restart","file":"site.yml","line":26,"status":"changed"}]}]}}}
28	two.dry-run.plan	59e19706d51d39f66711c2653cd7eb12	{"seq":28,"time":"2026-12-31T01:11:46.353466657Z","deployment":"two.dry-run.plan","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"gu5qik3u6ub7"}
29	two.dry-run.plan	35135aaa6cc23891b40cb3f378c53a17	{"seq":29,"time":"2026-12-31T01:11:46.431414456Z","deployment":"two.dry-run.plan","kind":"batch-succeeded","text":"batch all#2 succeeded","batch":"all#2","worker":"gu5qik3u6ub7","result":{"touched":true,"hosts":[{"host":"web2","ok":4,"changed":2,"unreachable":0,"failed":0,"skipped":2,"rescued":0,"ignored":0,"changes":["Note the run","Wait if told to"]}],"plan":{"version":1,"rehearsed":false,"totals":{"add":0,"change":0,"remove":0,"run":2,"unknown":0,"failed":0},"hosts":[{"name":"web2","resources":[{"action":"run","kind":"command","name":"echo test web2 2 \\u003e\\u003e/tmp/fixpoint-stored-deploys/hosts/runs","tasks":["Note the run"]},{"action":"run","kind":"command","name":"if test -e /tmp/fixpoint-stored-deploys/hosts/hold; then touch /tmp/fixpoint-stored-deploys/hosts/held; sleep 60; fi","tasks":["Wait if told to"]}],"tasks":[{"name":"Note the run","file":"site.yml","line":6,"status":"changed"},{"name":"Leave a value for the next batch","file":"site.yml","line":8,"status":"ok"},{"name":"Write the version","file":"site.yml","line":10,"status":"ok"},{"name":"Wait if told to","file":"site.yml","line":13,"status":"changed"},{"name":"Use what format 2 keeps","file":"site.yml","line":16,"status":"skipped"},{"name":"Refuse the bad version","file":"site.yml","line":22,"status":"skipped"}]}]}}}
30	two.dry-run.plan	42af43e3616eba4a133a755540a88e6c	{"seq":30,"time":"2026-12-31T01:11:46.437395035Z","deployment":"two.dry-run.plan","kind":"succeeded","text":"succeeded"}
31	waiting	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":31,"time":"2026-12-31T01:11:46.620327487Z","deployment":"waiting","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
32	waiting	1df2eb0ea3bae4e54f36e2956385bae2	{"seq":32,"time":"2026-12-31T01:11:46.737674419Z","deployment":"waiting","kind":"awaiting-approval","text":"needs 1 more approval(s) before the start: fixpoint approve waiting"}
33	killed	2901bfe5436a911f7b5e54ac1ac2cace	{"seq":33,"time":"2026-12-31T01:11:46.933232005Z","deployment":"killed","kind":"warning","text":"site.yml:19: hostvars holds only the hosts of one batch, not all of the rollout's"}
34	killed	cced28c6dc3f99c2396a5eaad732bf6b	{"seq":34,"time":"2026-12-31T01:11:47.039894842Z","deployment":"killed","kind":"start","text":"site 2 to shop/other: 2 host(s), 1 stage(s), 2 batch(es)"}
35	killed	f23f43464adf025cf5aeb5150bc692c9	{"seq":35,"time":"2026-12-31T01:11:47.052220906Z","deployment":"killed","kind":"stage","text":"stage 1 of 1: all"}
36	killed	76a50887d8f1c2e9301755428990ad81	{"seq":36,"time":"2026-12-31T01:11:47.066779299Z","deployment":"killed","kind":"batch-started","text":"batch all#1: web1","batch":"all#1","worker":"gu5qik3u6ub7"}
38	killed	aea92132c4cbeb263e6ac2bf6c183b5d	{"seq":38,"time":"2026-12-31T01:11:47.20322055Z","deployment":"killed","kind":"batch-started","text":"batch all#2: web2","batch":"all#2","worker":"gu5qik3u6ub7"}
\.



COPY public.fixpoint_schema (version) FROM stdin;
1
\.



COPY public.fixpoint_turns (seq, application, environment, owner) FROM stdin;
1	shop	other	killed
\.



COPY public.fixpoint_workers (id, expires) FROM stdin;
gu5qik3u6ub7	1798679510114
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



ALTER TABLE ONLY public.fixpoint_deployments
    ADD CONSTRAINT fixpoint_deployments_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.fixpoint_deployments
    ADD CONSTRAINT fixpoint_deployments_seq_key UNIQUE (seq);



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_deployment_name_key UNIQUE (deployment, name);



ALTER TABLE ONLY public.fixpoint_events
    ADD CONSTRAINT fixpoint_events_pkey PRIMARY KEY (seq);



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



CREATE INDEX fixpoint_deployments_place ON public.fixpoint_deployments USING btree (application, environment, turn);



CREATE INDEX fixpoint_deployments_root ON public.fixpoint_deployments USING btree (root);



CREATE INDEX fixpoint_events_order ON public.fixpoint_events USING btree (deployment, seq);



CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();



ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;



ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;




