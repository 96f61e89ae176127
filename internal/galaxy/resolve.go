package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxTries bounds the search for versions that suit each other.
const maxTries = 5000

// A resolution chooses versions: what is installed if it will do, and else the newest.
//
// It takes the requirements in order. For each it tries the versions that suit all that is required
// of that collection so far, adds the version's own dependencies to the list, and goes on. At a
// conflict it goes back to the last choice that has another version left.
type resolution struct {
	*Installer
	ctx     context.Context
	scratch string
	direct  map[string]*candidate // by name; these came from git, an archive or a folder
	offers  map[string][]*candidate
	tries   int
}

type requirement struct{ name, versions, server, by string }

// A conflict is a dead end, from which another choice may lead out.
type conflict struct{ requirements []requirement }

func (c *conflict) Error() string {
	text := "could not satisfy the following requirements:"
	for _, r := range c.requirements {
		text += fmt.Sprintf("\n* %s:%s (%s)", r.name, cmp.Or(r.versions, "*"), cmp.Or(r.by, "direct request"))
	}
	return text
}

func (r *resolution) require(c Collection, by string) ([]requirement, error) {
	if c.Type == "galaxy" {
		return []requirement{{c.Name, c.Version, c.Server, by}}, nil
	}
	dirs, built, err := r.fetchDirect(c)
	if err != nil {
		return nil, err
	}
	var wanted []requirement
	for _, dir := range dirs {
		m, err := describe(dir)
		if err != nil {
			return nil, err
		}
		if r.direct[m.name()] == nil {
			r.direct[m.name()] = &candidate{name: m.name(), version: m.Info.Version, needs: m.Info.Dependencies, dir: dir, built: built}
		}
		wanted = append(wanted, requirement{name: m.name(), by: by})
	}
	return wanted, nil
}

// choose meets the requirements from next on, going back on a choice that leads nowhere.
func (r *resolution) choose(wanted []requirement, next int, chosen map[string]*candidate) error {
	if next == len(wanted) {
		return nil
	}
	name := wanted[next].name
	same := slices.DeleteFunc(slices.Clone(wanted), func(w requirement) bool { return w.name != name })
	suits := func(c *candidate) bool {
		return !slices.ContainsFunc(same, func(w requirement) bool { return !satisfies(c.version, w.versions) })
	}
	var deadEnd error = &conflict{same}
	if c := chosen[name]; c != nil && suits(c) {
		return r.choose(wanted, next+1, chosen)
	} else if c != nil {
		return deadEnd
	}
	for c, err := range r.candidates(wanted[next], same) {
		if err != nil {
			return err
		} else if !suits(c) {
			continue
		}
		needs, err := r.needs(c)
		r.tries++
		if err != nil || r.tries > maxTries {
			return cmp.Or(err, errors.New("no versions were found that suit each other"))
		}
		chosen[name] = c
		deadEnd = r.choose(slices.Concat(wanted, needs), next+1, chosen)
		if _, goBack := errors.AsType[*conflict](deadEnd); !goBack {
			return deadEnd
		}
		delete(chosen, name)
	}
	return deadEnd
}

// candidates yields the versions to try, and asks a server only when it gets that far.
func (r *resolution) candidates(w requirement, same []requirement) func(func(*candidate, error) bool) {
	return func(yield func(*candidate, error) bool) {
		if c := r.direct[w.name]; c != nil {
			yield(c, nil)
			return
		}
		var present *candidate
		for _, root := range append([]string{r.CollectionsDir}, r.Config.CollectionsPaths...) {
			if m, err := describe(collectionDir(root, w.name)); err == nil && present == nil && !r.replaces(w.by != "") {
				present = &candidate{name: w.name, version: m.Info.Version, needs: m.Info.Dependencies, installed: true}
			}
		}
		if present != nil && !r.Upgrade && !yield(present, nil) {
			return
		}
		offers, err := r.offered(w)
		if err != nil {
			yield(nil, err)
			return
		}
		hasRelease := slices.ContainsFunc(offers, func(c *candidate) bool { return !isPreRelease(c.version) })
		if present != nil {
			offers = newestFirst(append([]*candidate{present}, offers...))
		}
		for _, c := range offers {
			pinned := slices.ContainsFunc(same, func(w requirement) bool { return strings.TrimLeft(w.versions, "=") == c.version })
			mayBePreRelease := r.PreReleases || pinned || c.installed || !hasRelease
			if isPreRelease(c.version) && !mayBePreRelease {
				continue
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

func collectionPath(name string) string {
	return "collections/" + strings.Replace(name, ".", "/", 1) + "/versions/"
}

// newestFirst sorts candidates, and keeps the first of each version.
func newestFirst(offers []*candidate) []*candidate {
	slices.SortStableFunc(offers, func(a, b *candidate) int { return compareVersions(b.version, a.version) })
	return slices.CompactFunc(offers, func(a, b *candidate) bool { return a.version == b.version })
}

// offered returns the versions on all servers, newest first. It fails only if none of them answers.
func (r *resolution) offered(w requirement) ([]*candidate, error) {
	if offers, known := r.offers[w.name]; known || r.Offline {
		return offers, nil
	}
	servers, err := r.serversFor(w.server)
	if err != nil {
		return nil, err
	}
	var offers []*candidate
	var failures []error
	for _, s := range servers {
		address, err := s.endpoint(r.ctx, "v3", collectionPath(w.name)+"?limit=100")
		var versions []struct{ Version string }
		if err == nil {
			versions, err = pages[struct{ Version string }](r.ctx, s, address)
		}
		if err != nil && !errors.Is(err, errNotFound) {
			failures = append(failures, err)
		}
		for _, v := range versions {
			offers = append(offers, &candidate{name: w.name, version: v.Version, from: s})
		}
	}
	if len(failures) == len(servers) {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		r.warn(fmt.Sprintf("A server is passed over for %s: %v", w.name, failure))
	}
	r.offers[w.name] = newestFirst(offers)
	return r.offers[w.name], nil
}

// needs returns a candidate's own requirements.
func (r *resolution) needs(c *candidate) (wanted []requirement, err error) {
	if c.from != nil && c.address == "" {
		var details struct {
			Download   string `json:"download_url"`
			Artifact   struct{ SHA256 string }
			Metadata   struct{ Dependencies map[string]string }
			Signatures []json.RawMessage
		}
		address, _ := c.from.endpoint(r.ctx, "v3", collectionPath(c.name)+c.version+"/") // it has worked before
		if err := c.from.getJSON(r.ctx, address, &details); err != nil {
			return nil, err
		}
		c.address = c.from.resolve(details.Download)
		c.sum = details.Artifact.SHA256
		c.needs = details.Metadata.Dependencies
		c.signed = len(details.Signatures) > 0
		if !strings.HasPrefix(c.address, "http") {
			return nil, fmt.Errorf("the server gave no download address for %s", c.name)
		}
	}
	if r.NoDeps {
		return nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		dependency, err := ParseCollection(name)
		if err != nil {
			return nil, err
		}
		dependency.Version = cmp.Or(dependency.Version, strings.TrimPrefix(c.needs[name], "*"))
		more, err := r.require(dependency, "dependency of "+c.name+":"+c.version)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, more...)
	}
	return wanted, nil
}
