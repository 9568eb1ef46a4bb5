package inspector

import "runtime/debug"

// version is set by a release build: -ldflags "-X bitlens/inspector.version=v1.2.3".
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
