package files

import (
	"io"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Fetch is the host's half of fetch: it describes the file, or sends it if the controller asks.
type Fetch struct {
	Src              string `arg:"src,required" doc:"The file on the host."`
	Dest             string `arg:"dest,required" doc:"A folder on the controller, which gets the file under the host's name and src."`
	Flat             bool   `arg:"flat" default:"false" doc:"dest is the file itself, or with a trailing slash its folder."`
	FailOnMissing    bool   `arg:"fail_on_missing" default:"true" doc:"Fail if the file cannot be read."`
	ValidateChecksum bool   `arg:"validate_checksum" default:"true" doc:"Fail if the file changes on its way."`
}

// Run implements module.Module.
func (m Fetch) Run(c *module.Call) (any, error) {
	source := c.Expand(m.Src)
	result := value.NewDict("file", source)
	var problem error
	state, err := c.Stat(source)
	switch {
	case err == nil && !state.Exists():
		problem = system.Missing("the remote file does not exist, not transferring")
	case state.IsDir():
		problem = module.Failf("remote file is a directory, fetch cannot work on directories")
	case !c.Can(system.Read, source):
		problem = module.Failf("file is not readable: %s", source)
	}
	switch {
	case problem != nil && m.FailOnMissing:
		return result, problem
	case problem != nil && state.IsDir():
		return value.NewDict("msg", problem.Error()+", not transferring, ignored"), nil
	case problem != nil:
		result.Set("msg", problem.Error()+", ignored")
		return result, nil
	case c.Download == nil:
		sum, err := c.SHA1(source)
		result.Set("checksum", sum)
		return result, err
	}
	file, err := c.Open(source)
	if err != nil {
		return result, err
	}
	defer file.Close()
	_, err = io.Copy(c.Download, file)
	return result, err
}
