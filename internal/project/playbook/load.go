package playbook

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project/keyvalue"
	"fixpoint/internal/project/resolve"
)

// maxNesting bounds imports, includes and role dependencies within each other.
const maxNesting = 1000

// A Loader turns files into plays. A mistake in how they are written is a *source.SyntaxError.
type Loader struct {
	Files   *source.Loader
	Config  *config.Config
	Modules *resolve.Resolver
	// Surveying loads even tasks that are sure to fail on a module that cannot run, so all can be listed.
	Surveying bool
	Warn      func(msg string, pos fault.Pos)
	// Render renders what must be known while loading, such as an import's file, without any host.
	Render func(v value.Value, play *Play, roles []*Role, scope *Scope) (value.Value, error)
}

// imported is what import_playbook hands down.
type imported struct {
	scope Scope
	vars  *value.Dict
	chain []string
}

// Load reads a playbook, named by a path or as namespace.collection.playbook.
func (l *Loader) Load(name string) (*Playbook, error) {
	path, collection := l.findPlaybook(name, l.Config.WorkDir)
	from := imported{}
	if collection != "" {
		from.scope.Collections = []string{collection}
	}
	plays, err := l.plays(path, from)
	return &Playbook{Path: path, Plays: plays}, err
}

func (l *Loader) findPlaybook(name, dir string) (path, collection string) {
	if path, collection, ok := l.Modules.Playbook(name); ok {
		return path, collection
	}
	path = l.Config.AbsFrom(dir, name)
	return path, l.Modules.CollectionOf(path)
}

func (l *Loader) plays(path string, from imported) ([]*Play, error) {
	top := fault.Pos{File: path, Line: 1}
	if slices.Contains(from.chain, path) {
		return nil, fault.At(top, "the playbook imports itself")
	}
	from.chain = append(slices.Clip(from.chain), path)
	data, err := l.Files.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.At(fault.Pos{}, "the playbook %s could not be found", path)
	} else if err != nil {
		return nil, err
	}
	entries, ok := data.(*value.List)
	if !ok && data != nil {
		return nil, syntaxError(top, "a playbook must be a list of plays, not a %s", value.TypeName(data))
	} else if entries.Len() == 0 {
		return nil, syntaxError(top, "a playbook must contain at least one play")
	}
	l.Modules.AddPlaybookDir(filepath.Dir(path))
	var plays []*Play
	for i, item := range entries.All() {
		entry, ok := item.(*value.Dict)
		pos := posOr(entries.Pos(i), top)
		if !ok {
			return nil, syntaxError(pos, "a playbook's entry must be a play or import_playbook")
		}
		more, err := l.entry(entry, pos, from)
		if err != nil {
			return nil, err
		}
		plays = append(plays, more...)
	}
	return plays, nil
}

func posOr(pos, fallback fault.Pos) fault.Pos {
	if pos.File == "" {
		return fallback
	}
	return pos
}

func (l *Loader) entry(entry *value.Dict, pos fault.Pos, from imported) ([]*Play, error) {
	for _, key := range []string{"import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook"} {
		if entry.Has(key) {
			return l.importPlaybook(entry, key, pos, from)
		}
	}
	play, err := l.Play(entry, pos, from.scope, from.vars)
	return []*Play{play}, err
}

func (l *Loader) importPlaybook(entry *value.Dict, key string, pos fault.Pos, from imported) ([]*Play, error) {
	if err := (level{"playbook import", DelegateFacts, []string{key, "name", "vars", "when"}}).check(entry); err != nil {
		return nil, err
	}
	vars, err := varsOf(entry)
	if err != nil {
		return nil, err
	}
	vars = vars.Copy()
	vars.Update(from.vars)
	from.vars = vars
	for _, k := range []Keyword{Tags, When} {
		if v, ok := entry.Lookup(k.String()); ok {
			from.scope.keywords[k] = &Setting{Value: v, Pos: entry.Origin(k.String()).Value, Outer: from.scope.keywords[k]}
		}
	}
	dir := filepath.Dir(pos.File)
	rendered, err := l.Render(entry.Get(key), &Play{Dir: dir, PlayVars: vars}, nil, nil)
	if err != nil {
		return nil, fault.Locate(pos, err)
	}
	name, ok := rendered.(string)
	if !ok || name == "" {
		return nil, syntaxError(pos, "import_playbook needs the name of a file")
	}
	path, collection := l.findPlaybook(name, dir)
	if collection != "" {
		from.scope.Collections = []string{collection}
	}
	plays, err := l.plays(path, from)
	return plays, fault.Locate(pos, err)
}

// Play loads one play, inside an import's scope and under its variables.
func (l *Loader) Play(entry *value.Dict, pos fault.Pos, outer Scope, importVars *value.Dict) (*Play, error) {
	if err := playLevel.check(entry); err != nil {
		return nil, err
	}
	play := &Play{Pos: pos, Dir: filepath.Dir(pos.File), Own: entry, VarsFiles: asList(entry.Get("vars_files"))}
	if user, ok := entry.Lookup("user"); ok {
		if entry.Has("remote_user") {
			return nil, syntaxError(pos, "a play cannot have both user and remote_user")
		}
		entry = entry.Copy()
		entry.Set("remote_user", user)
	}
	if hosts, ok := entry.Lookup("hosts"); ok && (!value.Truth(hosts) || slices.Contains(asList(hosts), nil) || value.TypeName(hosts) == "dict") {
		return nil, syntaxError(entry.Origin("hosts").Key, "hosts must be a pattern or a list of patterns, and not empty")
	}
	vars, err := varsOf(entry)
	if err != nil {
		return nil, err
	}
	play.PlayVars = vars.Copy()
	play.PlayVars.Update(importVars)
	play.Scope, err = outer.within(entry, playLevel)
	if err != nil {
		return nil, err
	}
	play.dirs = []string{play.Dir}
	if err := l.prompts(play); err != nil {
		return nil, err
	}
	return play, (&compiler{Loader: l, play: play}).compilePlay()
}

func (l *Loader) prompts(play *Play) error {
	for _, item := range asList(play.Own.Get("vars_prompt")) {
		entry, ok := item.(*value.Dict)
		pos := play.Own.Origin("vars_prompt").Value
		if !ok {
			return syntaxError(pos, "each entry of vars_prompt must be a mapping")
		}
		rendered, err := l.Render(entry, play, nil, nil)
		if err != nil {
			return err
		}
		var prompt Prompt
		entry, _ = rendered.(*value.Dict)
		if err := argspec.Decode(entry, &prompt); err != nil {
			return syntaxError(pos, "vars_prompt: %w", err)
		}
		play.Prompts = append(play.Prompts, prompt)
	}
	return nil
}

// ParseArgs reads arguments written as key=value. They are templates only if text is one.
func ParseArgs(text value.Value, command bool, pos fault.Pos) (*value.Dict, error) {
	pairs, rest, err := keyvalue.Parse(value.Str(text), command)
	if err != nil {
		return nil, syntaxError(pos, "%w", err)
	}
	if rest != "" {
		pairs = append(pairs, keyvalue.Pair{Key: RawParams, Value: rest})
	}
	args, origin := value.NewDict(), &value.Origin{Key: pos, Value: pos}
	for _, pair := range pairs {
		args.SetAt(pair.Key, like(text, pair.Value, pos), origin)
	}
	return args, nil
}

// like returns a part of whole, as trusted as whole is.
func like(whole value.Value, part string, pos fault.Pos) value.Value {
	if _, trusted := whole.(*value.Template); trusted {
		return value.Trusted(part, pos)
	}
	return part
}
