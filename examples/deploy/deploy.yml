# In this folder: fixpoint deploy deploy.yml
# It has no id, so each run is a new deploy. Change the version, deploy again, then try
# fixpoint status --live, fixpoint logs ID, fixpoint rollback hello demo and fixpoint reconcile hello demo.
apiVersion: manent/v1
application: hello
environment: demo
artifact:
  type: ansible
  name: site
  version: 1.0.0
  source: project # a folder is packed on the way; real deploys name a file from fixpoint pack
