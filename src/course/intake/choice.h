// Which of a student's files to grade. In doubt it refuses: a guess could be a wrong mark.
#pragma once

#include <set>

#include "course/intake/handed_in.h"

namespace warpbox::course {

using HandedFiles = std::vector<const HandedFile*>;

struct Chosen {
  HandedFiles sources;  ///< One for a kernel lab.
  std::string why;      ///< For a whole program, only what was chosen among versions.
  bool obvious = true;
};

/// Whether this is a student's copy of one of the teacher's `provided` files, renamed or not.
bool is_provided_copy(const std::string& name, const Lab& lab);
/// Whether it has the name of the demo, or of a challenge's program.
bool is_named_as_example(const std::string& name, const Lab& lab);
/// Whether a file that only has the name of such a copy is the student's own: it defines functions,
/// and none of those that the teacher's file does.
bool is_mere_namesake(const HandedFile& file, const Lab& lab);
/// Whether it is in the folder of one of the course's other labs.
bool is_of_another_lab(const std::string& name, const Lab& lab);
/// The files that could be an answer to the lab.
HandedFiles candidates_among(const std::vector<HandedFile>& files, const Lab& lab);
/// For want of any: the files with another ending that define a kernel lab's kernel.
HandedFiles misnamed_answers(const std::vector<HandedFile>& files, const Lab& lab);

/// There must be a candidate. `plain` is for a folder on disk, whose names nobody has changed.
/// Throws Rejection if it cannot tell.
Chosen choose_sources(const HandedFiles& candidates, const Lab& lab, bool plain);

/// Of several versions of a header or a suppression file, the one that goes with the file `user`.
const HandedFile* best_version(const HandedFiles& versions, const std::string& user);

/// What no other file of the same program could define as well: "main", and the kernels.
std::set<std::string> entry_points(const std::string& text);

}  // namespace warpbox::course
