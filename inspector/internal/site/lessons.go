package site

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/inspector/internal/lessons"
)

const maxLessons = 200

// ReadLessons reads lesson files, and folders of them, and has check try each.
// It returns their texts by the names that links use.
func ReadLessons(paths []string, check func(*lessons.Lesson) error) (map[string]string, error) {
	files, err := lessonFiles(paths)
	if err != nil {
		return nil, err
	}
	if len(files) > maxLessons {
		return nil, fmt.Errorf("%d lessons are past a site's limit of %d", len(files), maxLessons)
	}
	texts, from := map[string]string{}, map[string]string{}
	for _, file := range files {
		name, text, err := readLesson(file, check)
		if err != nil {
			return nil, err
		}
		if earlier, taken := texts[name]; taken && earlier != text {
			return nil, fmt.Errorf("%s and %s would both be the lesson %q; rename one", from[name], file, name)
		}
		texts[name], from[name] = text, file
	}
	return texts, nil
}

func lessonFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%w; give a lesson file or a folder of them, as the built-in lessons are always included", err)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		if entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !isLessonFile(e) }); len(entries) == 0 {
			return nil, fmt.Errorf("%s has no lessons; their names end in .yaml or .yml", path)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, nil
}

// isLessonFile passes over hidden files, such as the ._ twins that macOS leaves on a shared drive.
func isLessonFile(entry os.DirEntry) bool {
	extension := strings.ToLower(filepath.Ext(entry.Name()))
	return (extension == ".yaml" || extension == ".yml") && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
}

func readLesson(file string, check func(*lessons.Lesson) error) (name, text string, err error) {
	lesson, err := lessons.Find(file)
	if err != nil {
		return "", "", err
	}
	if other, _ := lessons.Find(lesson.Name); other != nil && other.Number > 0 {
		return "", "", fmt.Errorf("%s would hide the built-in lesson %q from links and from the list; rename the file", file, lesson.Name)
	}
	return lesson.Name, lesson.File, check(lesson)
}
