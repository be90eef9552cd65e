// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

// maxAnnotationBytes leaves room for the server's own details, within what a PackageRev's annotations may hold.
const maxAnnotationBytes = 128 << 10

const (
	draft            = porchv1alpha1.LifecycleDraft
	proposed         = porchv1alpha1.LifecycleProposed
	published        = porchv1alpha1.LifecyclePublished
	deletionProposed = porchv1alpha1.LifecycleDeletionProposed
)

var (
	metadataPath  = field.NewPath("metadata")
	latestPath    = metadataPath.Child("labels").Key(porchv1alpha1.LatestRevisionLabel)
	specPath      = field.NewPath("spec")
	lifecyclePath = specPath.Child("lifecycle")
	tasksPath     = specPath.Child("tasks")

	strategies = []merge.Strategy{merge.ResourceMerge, merge.FastForward, merge.ForceDeleteReplace, merge.CopyMerge}
	policies   = []porchv1alpha2.ConflictPolicy{
		porchv1alpha2.ConflictPolicyUpstream, porchv1alpha2.ConflictPolicyLocal, porchv1alpha2.ConflictPolicyBlock,
	}
)

func validateCreate(sent *porchv1alpha1.PackageRevision) field.ErrorList {
	problems := validateMetadata(sent.ObjectMeta)
	if value, set := sent.Labels[porchv1alpha1.LatestRevisionLabel]; set {
		problems = append(problems,
			field.Invalid(latestPath, value, "label is managed by porch and cannot be set by users"))
	}
	if lifecycle := sent.Spec.Lifecycle; lifecycle != "" && lifecycle != draft {
		problems = append(problems, field.Invalid(lifecyclePath, lifecycle, "value can be only created as Draft"))
	}
	if name := nameOf(sent); name.CheckNew() != nil {
		problems = append(problems, field.Invalid(specPath, name.String(), name.CheckNew().Error()))
	}
	switch task := taskOf(sent); {
	case len(sent.Spec.Tasks) > 1:
		problems = append(problems,
			field.Invalid(tasksPath, len(sent.Spec.Tasks), "task list must not contain more than one task"))
	case subpackageDir(task) != "":
		problems = append(problems,
			field.Forbidden(tasksPath, "subpackageDir is for a task that is appended to an existing Draft"))
	default:
		problems = append(problems, validateTask(task, tasksPath.Index(0))...)
	}
	return append(problems, validateKptfile(&porchv1alpha1.PackageRevision{}, sent)...)
}

func validateMetadata(sent metav1.ObjectMeta) field.ErrorList {
	problems := slices.Concat(
		metavalidation.ValidateLabels(sent.Labels, metadataPath.Child("labels")),
		apivalidation.ValidateAnnotations(sent.Annotations, metadataPath.Child("annotations")),
		apivalidation.ValidateOwnerReferences(sent.OwnerReferences, metadataPath.Child("ownerReferences")),
		apivalidation.ValidateFinalizers(sent.Finalizers, metadataPath.Child("finalizers")))
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(sent.Labels)), slices.Sorted(maps.Keys(sent.Annotations)),
		sent.Finalizers) {
		if strings.HasPrefix(key, metastore.InternalPrefix) {
			problems = append(problems, field.Invalid(metadataPath, key, "the prefix is reserved for the server"))
		}
	}
	size := 0
	for key, value := range sent.Annotations {
		size += len(key) + len(value)
	}
	if size > maxAnnotationBytes {
		problems = append(problems, field.TooLong(metadataPath.Child("annotations"), "", maxAnnotationBytes))
	}
	return problems
}

func validateTask(task porchv1alpha1.Task, path *field.Path) (problems field.ErrorList) {
	require := func(given bool, name string, more ...string) {
		if !given {
			problems = append(problems, field.Required(path.Child(name, more...), ""))
		}
	}
	switch task.Type {
	case porchv1alpha1.TaskTypeInit:
	case porchv1alpha1.TaskTypeClone:
		named := task.UpstreamName() != ""
		if task.Clone != nil && task.Clone.Upstream.Oci != nil && !named {
			return field.ErrorList{
				field.Forbidden(path.Child("clone", "upstreamRef", "oci"), "clone from OCI is not implemented"),
			}
		}
		require(named || (task.Clone != nil && task.Clone.Upstream.Git != nil), "clone", "upstreamRef")
	case porchv1alpha1.TaskTypeEdit:
		require(task.Edit != nil && task.Edit.Source != nil && task.Edit.Source.Name != "", "edit", "sourceRef", "name")
	case porchv1alpha1.TaskTypeUpgrade:
		byRef := task.Upgrade != nil && task.Upgrade.GitRef != ""
		require(byRef || task.UpstreamName() != "", "upgrade", "newUpstreamRef", "name")
		if byRef && task.UpstreamName() != "" {
			problems = append(problems, field.Forbidden(path.Child("upgrade", "gitRef"), "not with newUpstreamRef"))
		}
		require(task.Upgrade != nil && task.Upgrade.Local.Name != "", "upgrade", "localPackageRevisionRef", "name")
		if task.Upgrade != nil {
			problems = slices.Concat(problems,
				oneOf(path.Child("upgrade", "strategy"), task.Upgrade.Strategy, strategies),
				oneOf(path.Child("upgrade", "conflictPolicy"), task.Upgrade.ConflictPolicy, policies))
		}
	default:
		types := []porchv1alpha1.TaskType{porchv1alpha1.TaskTypeInit, porchv1alpha1.TaskTypeClone,
			porchv1alpha1.TaskTypeEdit, porchv1alpha1.TaskTypeUpgrade}
		return field.ErrorList{field.NotSupported(path.Child("type"), task.Type, types)}
	}
	if len(migration.Note(&task).Parameters) > migration.MaxTaskBytes {
		problems = append(problems, field.TooLong(path, "", migration.MaxTaskBytes))
	}
	return append(problems, validateURLs(task, path)...)
}

// oneOf accepts the empty value, which means the default.
func oneOf[T ~string](path *field.Path, value string, allowed []T) field.ErrorList {
	if value == "" || slices.Contains(allowed, T(value)) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, allowed)}
}

// validateKptfile lets pass what the Kptfile already has.
func validateKptfile(old, sent *porchv1alpha1.PackageRevision) (problems field.ErrorList) {
	for i, gate := range sent.Spec.ReadinessGates {
		if gate.ConditionType == "" && !slices.Contains(old.Spec.ReadinessGates, gate) {
			problems = append(problems,
				field.Required(specPath.Child("readinessGates").Index(i).Child("conditionType"), ""))
		}
	}
	for i, condition := range sent.Status.Conditions {
		if condition.Type == "" && !slices.Contains(old.Status.Conditions, condition) {
			problems = append(problems,
				field.Required(field.NewPath("status", "conditions").Index(i).Child("type"), ""))
		}
	}
	return problems
}

// validateUpdate holds for the main resource and for approval. Leaving the latest label out changes nothing.
func validateUpdate(old, sent *porchv1alpha1.PackageRevision) field.ErrorList {
	problems := validateMetadata(sent.ObjectMeta)
	if value, set := sent.Labels[porchv1alpha1.LatestRevisionLabel]; set &&
		value != old.Labels[porchv1alpha1.LatestRevisionLabel] {
		problems = append(problems,
			field.Invalid(latestPath, value, "label is managed by porch and cannot be modified by users"))
	}
	if old.DeletionTimestamp != nil {
		problems = append(problems, apivalidation.ValidateNoNewFinalizers(sent.Finalizers, old.Finalizers,
			metadataPath.Child("finalizers"))...)
		if sent.Spec.Lifecycle != old.Spec.Lifecycle {
			problems = append(problems, field.Forbidden(lifecyclePath, "the revision is being deleted"))
		}
	}
	return problems
}

// validateSpec and validateApproval say which of the two resources takes a request. The rulebook then decides it.
func validateSpec(old, sent *porchv1alpha1.PackageRevision) field.ErrorList {
	from, to := old.Spec.Lifecycle, sent.Spec.Lifecycle
	renamed := nameOf(sent) != nameOf(old) || (sent.Spec.Revision != 0 && sent.Spec.Revision != old.Spec.Revision)
	kept, operation := splitTasks(sent)
	retasked := len(kept) > 0 && !equality.Semantic.DeepEqual(old.Spec.Tasks, kept)
	if from.IsPublished() {
		specOnly := &porchv1alpha1.PackageRevision{Spec: sent.Spec}
		if renamed || retasked || operation != nil || editedKptfile(old, specOnly) != nil || !to.IsPublished() {
			return field.ErrorList{field.Invalid(specPath, from,
				"spec can only update package with lifecycle value one of Draft,Proposed")}
		}
		return nil
	}
	problems := validateKptfile(old, sent)
	if to != draft && to != proposed {
		problems = append(problems, field.Invalid(lifecyclePath, to, "value can be only updated to Draft,Proposed"))
	}
	if renamed {
		problems = append(problems,
			field.Forbidden(specPath, "repository, packageName, workspaceName and revision are immutable"))
	}
	if retasked {
		problems = append(problems, field.Forbidden(tasksPath,
			"tasks are immutable; append only a clone or an upgrade that has a subpackageDir"))
	}
	if operation != nil && from != draft {
		problems = append(problems,
			field.Forbidden(tasksPath, "subpackage operations are only allowed on Draft packages"))
	} else if operation != nil {
		problems = append(problems, validateTask(*operation, tasksPath.Index(len(kept)))...)
	}
	return problems
}

// splitTasks takes a subpackage operation off the end of an update's tasks.
func splitTasks(sent *porchv1alpha1.PackageRevision) (kept []porchv1alpha1.Task, operation *porchv1alpha1.Task) {
	kept = sent.Spec.Tasks
	if last := len(kept) - 1; last >= 0 && subpackageDir(trimmed(kept[last])) != "" {
		kept, operation = kept[:last], new(trimmed(kept[last]))
	}
	// A manifest that is applied again has the task as it was first sent.
	kept = slices.Clone(kept)
	for i := range kept {
		kept[i] = *migration.Redacted(trimmed(kept[i]))
	}
	return kept, operation
}

func validateApproval(old, sent *porchv1alpha1.PackageRevision) field.ErrorList {
	var problem string
	switch from, to := old.Spec.Lifecycle, sent.Spec.Lifecycle; {
	case from == draft:
		problem = "cannot approve package with Draft lifecycle value; only Proposed packages can be approved"
	case from == proposed && to != published && to != draft:
		problem = "value for approval can be only one of Published,Draft"
	case from == published && to != deletionProposed:
		problem = fmt.Sprintf("cannot change %s lifecycle value to %s; it can be only updated to DeletionProposed",
			from, to)
	case from == deletionProposed && to != published:
		problem = fmt.Sprintf("cannot change %s lifecycle value to %s; it can be only updated to Published", from, to)
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(lifecyclePath, sent.Spec.Lifecycle, problem)}
}

// holder returns who keeps a draft from being proposed, or "".
func holder(annotations map[string]string) string {
	return annotations[porchv1alpha2.HoldAnnotation]
}
