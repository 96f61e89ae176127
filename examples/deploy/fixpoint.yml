# `fixpoint server` in this folder shows these deploys on a page. There, deploy to demo, and promote that to prod.
governance:
  rules:
    - name: production
      environments: [prod]
      requires: [demo]
      approvals: {required: 1, allow_self: true} # a team leaves allow_self out
server:
  drift: {interval: 30s} # edit a page under /tmp/fixpoint-example to see drift
