// Package files holds the modules that make, edit and inspect files.
package files

import "fixpoint/internal/host/module"

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[BlockInFile]("ansible.builtin.blockinfile", "Keep a block of lines between markers in a file."),
		module.Declare[Copy]("ansible.builtin.copy", "Copy a file, a folder or text to a host.").
			Calling("copy", "file", "stat").WithActionPath("dest"),
		module.Declare[File]("ansible.builtin.file", "Make, remove or set the attributes of a file, folder or link.").
			WithRepeats("touch").WithoutContent(),
		module.Declare[LineInFile]("ansible.builtin.lineinfile", "Keep a line in a file, or out of it."),
		module.Declare[Slurp]("ansible.builtin.slurp", "Read a file from a host.").OnlyReading(),
		module.Declare[Stat]("ansible.builtin.stat", "Describe a file.").OnlyReading(),
		module.Declare[Template]("ansible.builtin.template", "Render a template into a file on a host.").Rendering().
			Calling("copy", "file", "stat").WithActionPath("dest"),
		module.Declare[ACL]("ansible.posix.acl", "Keep an entry in a file's access list, or read the list.").WithoutContent(),
		module.Declare[Assemble]("ansible.builtin.assemble", "Join the files of a folder into one.").
			Calling("assemble", "copy", "file", "stat").WithActionPath("dest"),
		module.Declare[Fetch]("ansible.builtin.fetch", "Copy a file from a host to the controller.").Reaching(module.Always(module.ControllerFiles)).
			Calling("slurp", "stat").WithActionPath("src"),
		module.Declare[Find]("ansible.builtin.find", "List the files that meet some conditions.").OnlyReading(),
		module.Declare[INIFile]("community.general.ini_file", "Keep an option in an INI file, or out of it."),
		module.Declare[Replace]("ansible.builtin.replace", "Replace every match of a pattern in a file."),
		module.Declare[Tempfile]("ansible.builtin.tempfile", "Make a temporary file or folder.").WithRepeats("*").WithoutCheckMode(),
	}
}
