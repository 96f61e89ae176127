retries: {deploy: 0}
audit: {hmac_key_ref: "env:AUDIT_KEY"}
