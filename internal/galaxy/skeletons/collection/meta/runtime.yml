---
# A Galaxy server takes the collection only if this is set.
# requires_ansible: ">=2.20"
