// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/rollout"
)

const (
	canary = "{name: canary, repositorySelector: {matchLabels: {wave: canary}}, approval: Automatic"
	rest   = "}, {name: rest, approval: Automatic"
)

// twoWaves has more fields for the first wave, the second, and the rollout.
func twoWaves(first, second, more string) string {
	return "{waves: [" + canary + first + rest + second + "}]" + more + "}"
}

func TestAWaveWaitsForTheSoakOfTheOneBefore(t *testing.T) {
	f := newFleet(t, twoWaves(", soak: 30m", "", ""), 0, 1, 1)
	f.Expect(f.run().WaitingFor).To(Equal("wave canary soaks until 2026-06-01T12:30:00Z"))
	f.Expect(f.plan().Next).To(BeTemporally("~", f.in.Now.Add(30*time.Minute), time.Second))
	f.after(20 * time.Minute)
	f.sites[0].Health, f.sites[0].NotHealthySince = rollout.Pending, f.in.Now
	f.run()
	f.after(20 * time.Minute)
	f.Expect(f.sites[1].Exists).To(BeFalse(), "the soak starts again when a site stops being healthy")
	f.sites[0].HealthSince = f.in.Now
	f.Expect(f.after(11*time.Minute).Phase).To(Equal(configv1alpha2.RolloutProgressing), "also if no plan saw that")
	f.Expect(f.after(20 * time.Minute).Phase).To(Equal(configv1alpha2.RolloutCompleted))
	f.Expect(f.running()).To(HaveEach("v1"))
	f.Expect(f.events).To(HaveExactElements("RolloutStarted", "WaveStarted", "WaveStarted", "RolloutCompleted"))
}

func TestAFailureRollsBackOutsideTheWindowAndIsNotTriedAgain(t *testing.T) {
	f := newFleet(t, twoWaves(`, window: {schedule: "0 12 * * *", duration: 1h}`, "", ", onFailure: Rollback"), 0, 1)
	f.run()
	f.release(true)
	for f.sites[0].runs != "v2" {
		f.carryOut(f.sites[0], f.plan().Orders[0])
		f.work(f.sites[0], false)
	}
	f.events = nil
	f.work(f.sites[0], false)
	f.Expect(f.after(2 * time.Hour).Phase).To(Equal(configv1alpha2.RolloutRolledBack))
	f.Expect(f.events).To(HaveExactElements("RolloutFailed", "RollbackStarted", "RolledBack"))

	f.in.Selected = &rollout.Revision{Name: "a copy of v2", Tree: "v2"}
	f.Expect(f.after(22 * time.Hour).Phase).To(Equal(configv1alpha2.RolloutRolledBack))
	f.Expect(f.running()).To(HaveEach("v1"))

	f.bad["v2"] = false
	f.ask(&f.in.Retry)
	f.Expect(f.after(time.Second).Phase).To(Equal(configv1alpha2.RolloutCompleted))
	f.ask(&f.in.Undo)
	f.Expect(f.run().Stable.Name).To(Equal("v1"))
	f.Expect(f.running()).To(HaveEach("v1"))
}

func TestAFirstCreationThatFailsStaysAndARetryGivesItTime(t *testing.T) {
	f := newFleet(t, twoWaves("", "", ", onFailure: Rollback"), 0, 1)
	f.bad["v1"] = true
	f.Expect(f.run().WaitingFor).To(ContainSubstring("site-1 reports a failure. There is no stable revision"))
	f.ask(&f.in.Retry)
	f.Expect(f.after(time.Hour).Phase).To(Equal(configv1alpha2.RolloutProgressing))
	f.Expect(f.after(16 * time.Minute).WaitingFor).To(ContainSubstring("site-1 was not Healthy within 15m."))
	f.Expect(f.sites[1].Exists).To(BeFalse())
}

func TestASiteThatCannotShowItsHealthHoldsItsWaveWithNoTimeout(t *testing.T) {
	for health, why := range map[rollout.Health]string{
		rollout.Unwatched: "has no spec.health", rollout.Unreadable: "cannot be read",
	} {
		f := newFleet(t, twoWaves(", soak: 1m", "", ""), 0, 1)
		f.run()
		f.sites[0].Health = health
		f.Expect(f.after(time.Hour).WaitingFor).To(ContainSubstring(why))
		f.Expect(f.status().Phase).To(Equal(configv1alpha2.RolloutProgressing))
		f.given.Waves[0].WaitFor = configv1alpha2.WaitForPublished
		f.run()
		f.Expect(f.after(time.Hour).Phase).To(Equal(configv1alpha2.RolloutCompleted))
	}
}

func TestARestartWaitsForNewsBeforeItTimesASiteOut(t *testing.T) {
	f := newFleet(t, twoWaves(", soak: 1m", "", ""), 0, 1)
	f.run()
	f.sites[0].Health = rollout.Synced
	f.in.Awake = f.in.Now.Add(time.Hour)
	f.Expect(f.after(time.Hour).Phase).To(Equal(configv1alpha2.RolloutProgressing))
	f.Expect(f.after(time.Minute).Phase).To(Equal(configv1alpha2.RolloutFailed))
}

func TestATemplateChangeGoesByWaves(t *testing.T) {
	f := newFleet(t, twoWaves(", soak: 1m", "", ""), 0, 1)
	f.run()
	f.after(time.Hour)
	f.template++
	f.Expect(f.run().Phase).To(Equal(configv1alpha2.RolloutProgressing))
	f.Expect([]int{f.sites[0].runsTemplate, f.sites[1].template}).To(HaveExactElements(1, 0))
	f.Expect(f.after(time.Hour).Phase).To(Equal(configv1alpha2.RolloutCompleted))
	f.Expect(f.sites[1].runsTemplate).To(Equal(1))
}

func TestSitesThatJoinArePinnedOrHaveNoWave(t *testing.T) {
	f := newFleet(t, twoWaves(", soak: 1m", "", ""), 0, 1)
	f.run()
	f.after(time.Hour)
	f.release(false)
	f.join(1)
	f.join(0).Own = &rollout.Revision{Name: "v0", Tree: "v0"}
	f.join(rollout.NoWave)
	f.run()
	f.Expect(f.running()).To(HaveExactElements("v2", "v1", "v1", "v0", ""))
	f.Expect(f.after(time.Hour)).To(And(HaveField("Phase", configv1alpha2.RolloutBlocked),
		HaveField("WaitingFor", "no wave selects site-5"), HaveField("Stable.Name", "v2")))
	f.Expect(f.running()).To(HaveExactElements("v2", "v2", "v2", "v0", ""))
}

func TestTheStatusOfThousandsOfSitesIsSmall(t *testing.T) {
	f := newFleet(t, twoWaves("", "", ""), make([]int, 5000)...)
	for _, s := range f.sites {
		s.Exists, s.Has, s.Stage, s.Health = true, f.in.Selected, rollout.Published, rollout.Failed
		s.HealthMessage = strings.Repeat("long ", 1000)
	}
	f.join(1)
	encoded, err := json.Marshal(f.plan().Status)
	f.Expect(len(encoded), err).To(BeNumerically("<", 8<<10))
	f.Expect(f.status().Waves[0].Failed).To(BeEquivalentTo(5000))
}

func TestAWindowFollowsItsZonesClocks(t *testing.T) {
	for _, c := range []struct{ schedule, now, opens string }{
		{"0 9 * * 1-4", "2026-03-26T07:59:59Z", "2026-03-26T09:00:00+01:00"},
		{"0 9 * * 1-4", "2026-03-26T08:00:00Z", ""},
		{"0 9 * * 1-4", "2026-03-26T13:59:59Z", ""},
		{"0 9 * * 1-4", "2026-03-26T14:00:00Z", "2026-03-30T09:00:00+02:00"},
		// The clocks go from 02:00 to 03:00 on 29 March, and from 03:00 to 02:00 on 25 October.
		{"30 2 * * 0", "2026-03-23T12:00:00Z", "2026-03-29T03:30:00+02:00"},
		{"30 2 * * 0", "2026-03-29T07:29:00Z", ""},
		{"30 2 * * 0", "2026-03-29T07:30:00Z", "2026-04-05T02:30:00+02:00"},
		{"30 2 * * 0", "2026-10-24T12:00:00Z", "2026-10-25T02:30:00+02:00"},
		{"0 22 * * 6", "2026-10-25T01:59:00Z", ""},
		{"0 22 * * 6", "2026-10-25T02:00:00Z", "2026-10-31T22:00:00+01:00"},
	} {
		window := `, window: {schedule: "` + c.schedule + `", duration: 6h, timeZone: Europe/Oslo}`
		f := newFleet(t, twoWaves(window, "", ""), 0)
		now, err := time.Parse(time.RFC3339, c.now)
		f.Expect(err).NotTo(HaveOccurred())
		f.in.Now = now
		if f.run(); c.opens == "" {
			f.Expect(f.running()).To(HaveEach("v1"), "%v", c)
		} else {
			f.Expect(f.status().WaitingFor).To(HaveSuffix("opens at "+c.opens), "%v", c)
			f.Expect(f.plan().Next.Format(time.RFC3339)).To(Equal(c.opens))
			f.Expect(f.sites[0].Stage).To(Equal(rollout.Drafted))
		}
	}
}

func TestMistakesNameTheirField(t *testing.T) {
	for spec, want := range map[string]string{
		twoWaves("", "", ", timeout: 0s"):                                     "timeout: it must be longer",
		twoWaves("", ", window: {schedule: daily, duration: 1h}", ""):         "waves[1].window: schedule",
		twoWaves("", ", window: {schedule: TZ=UTC, duration: 1h}", ""):        "five fields",
		twoWaves("", `, window: {schedule: "0 0 30 2 *", duration: 1h}`, ""):  "no day that exists",
		twoWaves("", `, window: {schedule: "0 0 * * *", duration: 0s}`, ""):   "duration must be",
		twoWaves("", `, window: {schedule: "0 0 * * *", timeZone: Oslo}`, ""): `timeZone "Oslo" is unknown`,
		"{waves: [{name: all}, {name: none}]}":                                "must be the last",
		"{waves: [{name: a, repositorySelector: {matchLabels: {a: b c}}}]}":   "waves[0].repositorySelector",
	} {
		g := NewWithT(t)
		var given configv1alpha2.Rollout
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &given)).To(Succeed())
		_, mistakes := rollout.Parse(&given)
		g.Expect(mistakes).To(ConsistOf(MatchError(ContainSubstring(want))), spec)
	}
}
