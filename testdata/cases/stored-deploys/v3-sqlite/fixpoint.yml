retries: {deploy: 0}
audit: {hmac_key_ref: "env:AUDIT_KEY"}
governance: {rules: [{name: prod, environments: [prod], plan: required, approvals: {required: 1, allow_self: true, timeout: 876000h}}]}
retention: {age: 0s}
