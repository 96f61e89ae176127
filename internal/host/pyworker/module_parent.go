package pyworker

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// A module's first task reports what it has imported of Python's standard library. From its second on, the
// module has a parent of its own, forked from the shared one, which has imported just that.

const maxModuleParents = 6

// forModule returns the parent of a request's module, or p itself if the module is to have none.
func (p *parent) forModule(ctx context.Context, script *wire.Script, tree string) *parent {
	imports, known := p.imports[tree]
	if !known {
		return p
	}
	var own *parent
	if at := slices.IndexFunc(p.modules, func(other *parent) bool { return other.tree == tree }); at >= 0 {
		own = p.modules[at]
		p.modules = slices.Delete(p.modules, at, at+1)
		if own.hasEnded() {
			own.close()
			own = nil
		}
	}
	if own == nil {
		var err error
		own, err = p.forkParent(ctx, script, tree, imports)
		if err != nil { // the task then imports for itself, and shows what is wrong
			return p
		}
	}
	p.modules = append(p.modules, own)
	if len(p.modules) > maxModuleParents {
		p.modules[0].close()
		p.modules = slices.Delete(p.modules, 0, 1)
	}
	return own
}

func (p *parent) forkParent(ctx context.Context, script *wire.Script, tree string, imports []string) (_ *parent, err error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			control.Close()
		}
	}()
	defer context.AfterFunc(ctx, func() { control.Close() })()
	err = p.send(theirs)
	theirs.Close()
	if err != nil {
		return nil, err
	}
	order, err := value.JSONStyle{ASCII: true}.Encode(value.NewDict("name", dottedName(script), "tree", tree, "imports", value.ListOf(imports)))
	if err != nil {
		return nil, err
	}
	if _, err := control.Write([]byte(order + "\n")); err != nil {
		return nil, err
	}
	answers := bufio.NewReader(control)
	if said, _ := answers.ReadString('\n'); said != "ready\n" {
		return nil, errors.New("the module's parent has ended")
	}
	own := &parent{control: control, ended: make(chan struct{}), tree: tree}
	go func() {
		_, _ = answers.ReadByte() // nothing comes but its exit status
		close(own.ended)
	}()
	return own, nil
}

func dottedName(script *wire.Script) string {
	return strings.ReplaceAll(strings.TrimSuffix(script.Main, ".py"), "/", ".")
}
