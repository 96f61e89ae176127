package module

// Plain wraps a result that does not gain the owner, mode and size of its path or dest. In Ansible,
// such a result is made on the controller.
type Plain struct{ Result any }
