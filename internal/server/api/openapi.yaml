openapi: 3.0.3
info:
  title: fixpoint server
  version: "1"
  description: >-
    Deploys, with manent's paths and words. An error is 400 if malformed, 401 without an identity, 403 if not allowed,
    404 if unknown, 413 if too large, 422 if refused by the rules or the state, and 429 if too frequent.
servers: [url: /api/v1]
security: [bearer: []]
paths:
  /deployments:
    post:
      summary: Submit a descriptor or a release. With schedule.cron, that saves a schedule.
      parameters: &options
        - {name: dry_run, in: query, schema: {type: boolean}}
        - {name: plan, in: query, schema: {type: boolean}, description: Makes the dry run a plan.}
        - {name: replace_newer, in: query, schema: {type: boolean}}
        - {name: freeze_override, in: query, schema: {type: string}, description: The reason.}
      requestBody: &descriptor
        required: true
        description: Up to 1 MiB. A release's members each have a descriptor in place of a file, unless it comes in a bundle.
        content:
          application/yaml: {schema: {type: object}}
          application/json: {schema: {type: object}}
          application/vnd.fixpoint.bundle+json: {schema: {$ref: "#/components/schemas/Bundle"}}
      responses: &accepted
        "202": {$ref: "#/components/responses/Accepted"}
        default: &problem {$ref: "#/components/responses/Problem"}
    get:
      summary: List deployments, newest first.
      parameters: &listing
        - &application {name: application, in: query, schema: {type: string}}
        - &environment {name: environment, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}, description: A state or a status.}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500}}
        - &cursor {name: cursor, in: query, schema: {type: string}}
      responses: &page
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}}
        default: *problem
  /deployments/validate:
    post:
      summary: Check a descriptor, and return it joined with its environment.
      requestBody: *descriptor
      responses:
        "200":
          description: It has no mistakes.
          content:
            application/json:
              schema:
                type: object
                required: [valid, deploy, deploys, warnings]
                properties:
                  valid: {type: boolean}
                  deploy: &job {$ref: "#/components/schemas/Job"}
                  deploys: {type: array, items: *job}
                  warnings: &texts {type: array, items: {type: string}}
        default: *problem
  /deployments/{id}:
    parameters: &id [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Describe a deployment, with its batches, decisions and events.
      responses: &report
        "200": {description: All that is known., content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: *problem
  /deployments/{id}/steps:
    parameters: *id
    get:
      summary: Return a deployment's events and health readings.
      parameters: [{name: after, in: query, schema: {type: integer}, description: The seq of the last event that is known.}]
      responses:
        "200":
          description: The deployment, with them.
          content:
            application/json:
              schema:
                allOf:
                  - &deployment {$ref: "#/components/schemas/Deployment"}
                  - type: object
                    required: [steps, readings]
                    properties:
                      steps: &events {type: array, items: {$ref: "#/components/schemas/Event"}}
                      readings: {type: array, items: {$ref: "#/components/schemas/Reading"}}
                      idle: {type: string, description: Why nothing happens.}
        default: *problem
  /deployments/{id}/logs:
    parameters: *id
    get:
      summary: Return up to 2,000 lines of the task log.
      parameters: [&offset {name: offset, in: query, schema: {type: integer}, description: The next of the last answer.}]
      responses:
        "200":
          description: The lines.
          content:
            application/json:
              schema:
                type: object
                required: [lines, next, done]
                properties:
                  lines: {type: array, items: {$ref: "#/components/schemas/Line"}}
                  next: {type: integer}
                  done: {type: boolean}
        default: *problem
  /deployments/{id}/events:
    parameters: *id
    get:
      summary: Follow a deployment.
      parameters: [*offset, {name: Last-Event-ID, in: header, schema: {type: integer}}]
      responses:
        "200":
          description: The events status and end have a Deployment, and log has a Line, whose seq is its id.
          content: {text/event-stream: {}}
        default: *problem
  /deployments/{id}/approve:
    parameters: *id
    post:
      summary: Approve the pause that is open.
      requestBody: &decision {content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}}
      responses: &done
        "204": {description: It is done.}
        default: *problem
  /deployments/{id}/reject:
    parameters: *id
    post: {summary: Reject the pause that is open., requestBody: *decision, responses: *done}
  /deployments/{id}/cancel:
    parameters: *id
    post:
      summary: Stop a deployment where it is. The answer comes once nothing of it runs.
      requestBody: &comment {content: {application/json: {schema: {type: object, properties: {comment: {type: string}}}}}}
      responses: *done
  /deployments/{id}/retry:
    parameters: *id
    post: {summary: Submit a failed deployment again without the batches that have succeeded., responses: *accepted}
  /promotions:
    post:
      summary: Take an artifact that has succeeded to another environment.
      parameters: *options
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [application, from, to]
              properties: {application: &text {type: string}, artifact: *text, from: *text, to: *text, version: *text}
      responses: *accepted
  /rollbacks:
    post:
      summary: Deploy the version before, or the one that is named.
      parameters: *options
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [application, environment], properties: {application: *text, artifact: *text, environment: *text, version: *text}}
      responses: *accepted
  /reconciliations:
    post:
      summary: Compare the hosts with the last successful deployment.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [application, environment], properties: {application: *text, artifact: *text, environment: *text, check: &flag {type: boolean}}}
      responses:
        "200":
          description: How each host compares.
          content:
            application/json:
              schema:
                type: object
                required: [deployment, artifact, in_sync, hosts]
                properties:
                  deployment: *text
                  artifact: &artifact {$ref: "#/components/schemas/Artifact"}
                  in_sync: *flag
                  hosts:
                    type: array
                    items: {type: object, required: [host, state], properties: {host: *text, state: {type: string, enum: [in-sync, drifted, missing, unknown]}, detail: *text}}
        default: *problem
  /releases:
    post: {summary: Submit a composed release., parameters: *options, requestBody: *descriptor, responses: *accepted}
    get:
      summary: List composed releases, newest first.
      parameters: *listing
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: {type: object, required: [releases, next_cursor], properties: {releases: &deployments {type: array, items: *deployment}, next_cursor: *text}}
        default: *problem
  /releases/{id}:
    parameters: *id
    get: {summary: Describe a release and its members., responses: *report}
  /releases/{id}/cancel:
    parameters: *id
    post: {summary: Stop a release and its members., requestBody: *comment, responses: *done}
  /artifacts/{sha256}:
    parameters: [{name: sha256, in: path, required: true, schema: *text}]
    put:
      summary: Upload an artifact of up to 512 MiB. A descriptor names it by its sha256, without a source.
      requestBody: {required: true, content: {application/gzip: {schema: {type: string, format: binary}}}}
      responses:
        "201": {description: It is stored., content: {application/json: {schema: {type: object, required: [sha256], properties: {sha256: *text, source: *text}}}}}
        default: *problem
  /me:
    get:
      summary: Say who the caller is, and what they may do where.
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [actor, groups, roles]
                properties:
                  actor: *text
                  groups: *texts
                  roles: {type: array, items: {type: object, required: [role, may], properties: {role: *text, may: *texts, applications: *texts, environments: *texts}}}
        default: *problem
  /approvals:
    get:
      summary: List the deployments that the caller could approve now.
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {type: object, required: [approvals], properties: {approvals: *deployments}}}}}
        default: *problem
  /activity:
    get: {summary: List the deployments that have not ended., responses: *page}
  /inventory:
    get:
      summary: List what is live where, and what has drifted.
      parameters: [*application, *environment]
      responses:
        "200":
          description: Each place.
          content: {application/json: {schema: {type: object, required: [inventory], properties: {inventory: {type: array, items: {$ref: "#/components/schemas/Place"}}}}}}
        default: *problem
  /workers:
    get:
      summary: List the workers that are alive.
      responses:
        "200": {description: Their ids., content: {application/json: {schema: {type: object, required: [workers], properties: {workers: *texts}}}}}
        default: *problem
  /freezes:
    get:
      summary: List the freezes of the settings and of the state.
      responses:
        "200":
          description: Those that concern the caller.
          content: {application/json: {schema: {type: object, required: [freezes], properties: {freezes: {type: array, items: &freeze {$ref: "#/components/schemas/Freeze"}}}}}}
        default: *problem
    post:
      summary: Add a freeze.
      requestBody: {required: true, content: {application/json: {schema: *freeze}}}
      responses:
        "201": {description: It holds., content: {application/json: {schema: *freeze}}}
        default: *problem
  /freezes/{name}:
    parameters: &name [{name: name, in: path, required: true, schema: *text}]
    delete: {summary: End a freeze that was added here., responses: *done}
  /schedules:
    get:
      summary: List the deploys that repeat.
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [schedules]
                properties:
                  schedules:
                    type: array
                    items:
                      type: object
                      required: [name, job, created_by, next]
                      properties: {name: *text, job: *job, created_by: *text, paused: *flag, next: &time {type: string, format: date-time}, last: *text, problem: *text}
        default: *problem
  /schedules/{name}:
    parameters: *name
    delete: {summary: Remove a schedule., responses: *done}
  /schedules/{name}/pause:
    parameters: *name
    post: {summary: Submit no more runs of a schedule., responses: *done}
  /schedules/{name}/resume:
    parameters: *name
    post: {summary: Go on with a schedule from its next time., responses: *done}
  /audit:
    get:
      summary: Search the audit chain, from its end. A page may be empty, and still have a next.
      parameters: [{name: q, in: query, schema: *text}, *limit, *cursor]
      responses:
        "200":
          description: The records, and the same as they are hashed.
          content:
            application/json:
              schema:
                type: object
                required: [records, lines, next_cursor]
                properties:
                  records:
                    type: array
                    items:
                      type: object
                      required: [time, actor, action, outcome, prev_hash, hash]
                      additionalProperties: *text
                  lines: *texts
                  next_cursor: *text
        default: *problem
  /audit/verify:
    get:
      summary: Check every hash of the chain.
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema: {type: object, required: [valid, records, last_hash], properties: {valid: *flag, records: &number {type: integer}, last_hash: *text, problem: *text}}
        default: *problem
  /login:
    get:
      summary: Name the provider and client for the device flow.
      security: []
      responses:
        "200":
          description: They are public.
          content: {application/json: {schema: {type: object, required: [issuer, client_id, scopes], properties: {issuer: *text, client_id: *text, scopes: *texts}}}}
        default: *problem
  /openapi.json:
    get:
      summary: Return this document.
      security: []
      responses:
        "200": {description: The document., content: {application/json: {schema: {type: object}}}}
        default: *problem
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: One of auth.tokens or a token of the OIDC provider.}
  responses:
    Accepted:
      description: It is submitted, or was already.
      headers: {Location: {required: true, schema: *text}}
      content:
        application/json:
          schema:
            type: object
            required: [new]
            additionalProperties: false
            properties: {id: *text, state: &state {$ref: "#/components/schemas/State"}, status: &status {$ref: "#/components/schemas/Status"}, new: *flag, schedule: *text}
    Problem:
      description: An error.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            additionalProperties: false
            properties:
              error: *text
              mistakes: {type: array, items: {type: object, required: [file, line, message], properties: {file: *text, line: *number, column: *number, message: *text, hint: *text}}}
  schemas:
    State:
      type: string
      enum: [ENQUEUED, DELAYED, PENDING, AWAITING_APPROVAL, WAITING_DEPENDENCY, SUCCESS, ERROR, CANCELLED, REJECTED, EXPIRED, DEPENDENCY_FAILED]
    Status:
      type: string
      enum: [queued, scheduled, waiting, planning, awaiting-approval, frozen, running, rolling-back, succeeded, failed, rolled-back, rejected, cancelled, skipped]
    Bundle:
      type: object
      required: [main, files]
      properties:
        main: {type: string, description: The name of the descriptor or release.}
        files: &named {type: object, additionalProperties: *text}
        uploads: {type: object, additionalProperties: *text, description: "For a file, the sha256 of the upload that replaces its artifact's source."}
    Artifact:
      type: object
      required: [type, name, source]
      additionalProperties: false
      properties: {type: *text, name: *text, version: *text, source: *text, sha256: *text, revision: *text, commit: *text}
    Job:
      type: object
      description: A descriptor joined with its environment. With sign-in it lacks secrets, callbacks and the targets' variables.
      required: [application, environment, artifact]
      properties: {id: *text, application: *text, environment: *text, artifact: *artifact, params: *named, targets: &objects {type: array, items: {type: object}}}
    Deployment:
      type: object
      required: [id, state, status, submitted_by, submitted_at]
      properties:
        id: *text
        state: *state
        status: *status
        detail: *text
        application: *text
        environment: *text
        artifact: *artifact
        dry_run: *flag
        members: *texts
        release: *text
        reverts: *text
        promotes: *text
        retries: *text
        previous: *text
        submitted_by: *text
        submitted_at: *time
        started_at: *time
        finished_at: *time
        exports: *named
        approvals:
          type: array
          items:
            type: object
            required: [required, expires]
            properties: {required: *number, after: *text, expires: *time, review: *text, approvers: *texts, approved_by: *texts, rejected_by: *text}
    Page: {type: object, required: [deployments, next_cursor], properties: {deployments: *deployments, next_cursor: {type: string, description: Empty at the end.}}}
    Report:
      allOf:
        - *deployment
        - type: object
          properties:
            batches:
              type: array
              items: {type: object, required: [wave, stage, name, hosts, status], properties: {wave: *text, stage: *text, name: *text, hosts: *texts, status: *text}}
            deploys: *objects
            events: *events
    Event:
      type: object
      required: [seq, time, deployment, kind, text]
      properties:
        seq: *number
        time: *time
        deployment: *text
        kind: *text
        text: *text
        batch: *text
        result: {type: object, description: "A batch's totals for each host, and a dry run's plan."}
        review: {type: object, description: "The artifact, live version, targets, params and plan that approvers are shown."}
    Reading:
      type: object
      required: [time, stage]
      properties: {time: *time, stage: *text, problem: *text, values: {type: object, additionalProperties: {type: number}}}
    Line:
      type: object
      required: [seq, deployment, batch, time, status]
      properties: {seq: *number, deployment: *text, batch: *text, time: *time, status: *text, host: *text, task: *text, where: *text, item: *text, text: *text}
    Decision:
      type: object
      description: What it names must still be what is due.
      additionalProperties: false
      properties:
        comment: *text
        review: {type: string, description: The digest of the plan and all else that was shown.}
        sha256: {type: string, description: Of the artifact.}
        pause: {type: string, description: "The wave that it follows, or empty before the start."}
    Place:
      type: object
      required: [application, environment, artifact, parts]
      properties:
        application: *text
        environment: *text
        artifact: *text
        parts:
          type: array
          items:
            type: object
            required: [deployment, status, artifact, since, hosts]
            properties: {deployment: *text, status: *status, artifact: *artifact, since: *time, hosts: *texts, uncertain: *flag}
        drift:
          type: object
          required: [deployment, hosts, in_sync]
          properties:
            deployment: *text
            checked_at: *time
            problem: *text
            in_sync: *number
            hosts: {type: array, items: {type: object, required: [host], properties: {host: *text, since: *time, resources: *objects, unknown: *text}}}
    Freeze:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: *text
        reason: *text
        applications: *texts
        environments: *texts
        regions: *texts
        hard: *flag
        from: *text
        to: *text
        cron: *text
        duration: *text
        timezone: *text
        created_by: {type: string, readOnly: true}
        active: {type: boolean, readOnly: true}
