// Package files holds the modules that make, edit and inspect files.
package files

import "fixpoint/internal/module"

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[BlockInFile]("ansible.builtin.blockinfile", "Keep a block of lines between markers in a file."),
		module.Declare[Copy]("ansible.builtin.copy", "Copy a file, a folder or text to a host."),
		module.Declare[File]("ansible.builtin.file", "Make, remove or set the attributes of a file, folder or link.").WithRepeats("touch"),
		module.Declare[LineInFile]("ansible.builtin.lineinfile", "Keep a line in a file, or out of it."),
		module.Declare[Slurp]("ansible.builtin.slurp", "Read a file from a host."),
		module.Declare[Stat]("ansible.builtin.stat", "Describe a file."),
		module.Declare[Template]("ansible.builtin.template", "Render a template into a file on a host."),
	}
}
