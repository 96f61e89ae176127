package files

import (
	"errors"

	"fixpoint/internal/host/module"
)

// Template declares the options of template. The controller renders it and runs Copy.
type Template struct {
	Src             string `arg:"src,required" doc:"The template, in the project."`
	NewlineSequence string `arg:"newline_sequence" default:"\\n" doc:"How lines end: \\n, \\r or \\r\\n."`
	BlockStart      string `arg:"block_start_string" default:"{%" doc:"What opens a statement."`
	BlockEnd        string `arg:"block_end_string" default:"%}" doc:"What closes a statement."`
	VariableStart   string `arg:"variable_start_string" default:"{{" doc:"What opens an expression."`
	VariableEnd     string `arg:"variable_end_string" default:"}}" doc:"What closes an expression."`
	CommentStart    string `arg:"comment_start_string" default:"{#" doc:"What opens a comment."`
	CommentEnd      string `arg:"comment_end_string" default:"#}" doc:"What closes a comment."`
	TrimBlocks      bool   `arg:"trim_blocks" default:"true" doc:"Drop the newline after a statement."`
	LstripBlocks    bool   `arg:"lstrip_blocks" default:"false" doc:"Drop the indentation before a statement."`
	OutputEncoding  string `arg:"output_encoding" default:"utf-8" doc:"The encoding of the file that is written."`
	placement
}

// Run implements module.Module.
func (Template) Run(*module.Call) (any, error) {
	return nil, errors.New("a template must be rendered on the controller")
}
