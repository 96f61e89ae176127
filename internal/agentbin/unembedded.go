//go:build !agents

package agentbin

func embedded() map[string]string { return nil }
