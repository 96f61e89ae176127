package deploy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkBatchOverhead deploys one task to local hosts, a batch each, and takes off the time that
// play needs for the same with serial: 1. What is left includes the start of the deploy.
func BenchmarkBatchOverhead(b *testing.B) {
	const batches = 100
	s := newSite(b)
	var targets, hosts []string
	for i := range batches {
		targets, hosts = append(targets, fmt.Sprint("host: h", i)), append(hosts, fmt.Sprint("h", i))
	}
	s.project("shop", "    - ping:\n  serial: 1")
	s.write("envconfig/shop/site/prod.yml", "rollout: {maxUnavailable: 1}\ntargets: ["+strings.Join(targets, ", ")+"]")
	var deploying, playing time.Duration
	for n := 0; b.Loop(); n++ {
		start := time.Now()
		s.run("deploy "+s.descriptor("shop", "prod", fmt.Sprint(n), ""), 0)
		between := time.Now()
		s.run("play shop/site.yml -i "+strings.Join(hosts, ","), 0)
		deploying, playing = deploying+between.Sub(start), playing+time.Since(between)
	}
	b.ReportMetric((deploying-playing).Seconds()*1000/batches/float64(b.N), "overhead-ms/batch")
}
