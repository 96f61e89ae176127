
func TestStoredVersion1Opens(t *testing.T) {
	lab.Tool(t, "checks", filepath.Join(lab.Root(), "testdata/cases/stored-v1"))
}
