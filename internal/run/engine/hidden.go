package engine

import "fixpoint/internal/project"

// tellHidden tells callbacks of the meta task that Ansible has at this stop, and starts once for each host.
func (r *round) tellHidden(name string) {
	if r.project.Observed() {
		task := r.play.HiddenMeta(name, r.stop.role)
		place := r.use.within(name)
		if r.stop.role != nil {
			place = place.within(r.stop.role.Key)
		}
		r.project.Tell(project.HiddenMeta{Task: task, Use: place.String(), Tags: r.tags(&task.Scope), Hosts: len(r.hosts)})
	}
}
