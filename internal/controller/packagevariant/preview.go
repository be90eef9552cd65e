// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// preview renders files. It ends with a conflict if the variant is edited or deleted meanwhile, since the next pass
// would otherwise wait for a script that nobody wants any more.
func (p *pass) preview(ctx context.Context, files content.Files) (render.Rendering, error) {
	key, uid, generation := client.ObjectKeyFromObject(p.variant), p.variant.UID, p.variant.Generation
	ctx, stop := turns.Until(function.WithTenant(ctx, key.Namespace), func(ctx context.Context) error {
		now := &configv1alpha1.PackageVariant{}
		// A deletion that waits for a finalizer raises the generation too.
		err := p.Get(ctx, key, now, client.UnsafeDisableDeepCopy)
		if apierrors.IsNotFound(err) || err == nil && (now.UID != uid || now.Generation > generation) {
			resource := configv1alpha1.SchemeGroupVersion.WithResource("packagevariants").GroupResource()
			return apierrors.NewConflict(resource, key.Name, errors.New("it changed during the render"))
		}
		return nil
	})
	defer stop()
	rendering, err := p.Previewer.Preview(ctx, files)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return rendering, err
}
