package device

func ios() *Platform {
	return &Platform{
		Names:  []string{"cisco.ios.ios", "ios"},
		Prompt: `^[\w+\-.:/\[\]]+(\([^)]+\)){0,3}[>#] ?$`,
		Errors: []string{
			`(?i)invalid input|% invalid|incomplete command|ambiguous command|error:|bad mask|command rejected:|connection timed out`,
			`(?i)% ?\S+ ?(overlaps with ?\S+|informational:)`,
			`% ?Error|% ?Bad secret|Bad passwords|Command authorization failed|[^\r\n] not found`,
		},
		Setup:      [][]string{{"terminal length 0", "screen-length 0"}},
		Optional:   []string{"terminal width 512", "terminal width 0"},
		Privilege:  [2]string{"show privilege", "level is 15"},
		ShowConfig: "show running-config", ShowDefaults: "show running-config all", ShowSaved: "show startup-config",
		Configure: "configure terminal", End: "end",
		Save: Command{Text: "copy running-config startup-config", Questions: []Question{{Pattern: `\]\? ?$`}, {Pattern: `\[confirm\] ?$`}}},
	}
}
