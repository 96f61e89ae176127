package device

func frr() *Platform {
	return &Platform{
		Names:      []string{"frr.frr.frr", "frr"},
		Prompt:     `^[\w+\-.:/\[\]]+(\([^)]+\)){0,3}[>#] ?$`,
		Errors:     []string{`(?im)^% ?(unknown|command incomplete|ambiguous|invalid|malformed|error|can't|cannot|configuration failed|there is no matched)`, `(?m)^\w+ is not running`},
		Setup:      [][]string{{"terminal length 0"}},
		ShowConfig: "show running-config", ShowDefaults: "show running-config", ShowSaved: "show startup-config",
		Configure: "configure terminal", End: "end",
		Save: Command{Text: "write memory"},
	}
}
