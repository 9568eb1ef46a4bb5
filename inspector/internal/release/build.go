package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/inspector/internal/site"
)

// A release is what the archives of one version share.
type release struct {
	checkout  site.Checkout
	version   string
	documents []member
	scratch   string // holds the web build and the overlay
}

func prepare(checkout site.Checkout, version string) (r *release, err error) {
	r = &release{checkout: checkout, version: version}
	if r.documents, err = documents(os.DirFS(string(checkout))); err != nil {
		return nil, err
	}
	web, err := checkout.Site()
	if err != nil {
		return nil, err
	}
	if r.scratch, err = os.MkdirTemp("", "bitlens-release-"); err != nil {
		return nil, err
	}
	if err := r.writeOverlay(web); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *release) close() { os.RemoveAll(r.scratch) }

func (r *release) overlay() string { return filepath.Join(r.scratch, "overlay.json") }

// writeOverlay has the compiler see the web build in assets/web, and so embed
// it, though it is never written there.
func (r *release) writeOverlay(web site.Files) error {
	replace := map[string]string{}
	for name, data := range web {
		file := filepath.Join(r.scratch, name)
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return err
		}
		replace[path.Join("assets/web", name)] = file // relative to the checkout, where go runs
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(r.overlay(), overlay, 0o600)
}

func documents(checkout fs.FS) (members []member, err error) {
	for _, top := range []string{"README.md", "LICENSE", "docs"} {
		err := fs.WalkDir(checkout, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			data, err := fs.ReadFile(checkout, name)
			members = append(members, member{name, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// archive returns a platform's archive and its name.
func (r *release) archive(p site.Platform) (name string, data []byte, err error) {
	program, err := r.checkout.Compile(p, "-overlay", r.overlay(), "-ldflags=-s -w -X bitlens/inspector.version="+r.version)
	if err != nil {
		return "", nil, err
	}
	notices, err := r.checkout.Notices(p, site.Browser)
	if err != nil {
		return "", nil, err
	}
	executable, extension, pack := "bitlens", ".tar.gz", packTar
	if p.OS == "windows" {
		executable, extension, pack = "bitlens.exe", ".zip", packZip
	}
	folder := fmt.Sprintf("bitlens-%s-%s-%s", r.version, p.OS, p.Arch)
	data, err = pack(folder, slices.Concat([]member{{executable, 0o755, program}, {"NOTICES.txt", 0o644, notices}}, r.documents))
	return folder + extension, data, err
}
