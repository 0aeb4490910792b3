// Where to begin in series that have no position of their own. All of these throw as JournalReader does.
#pragma once

#include <vector>

#include "daemon/input/journal/series.hpp"

namespace ratchetlog::input {

// Leaves only the newest entry to be read, because only a record can carry the bookmarks that a restart
// needs.
void start_at_newest(const std::vector<JournalSeries*>& all);

// Counts as read what sd-journal sorts before `last_read`, which is where 1.0.0 had got to. Moves no series
// back.
void start_after_cursor(const std::vector<JournalSeries*>& all, const Cursor& last_read,
                        JournalLosses& losses);

// Decides which numbers a new series may lack without it being a loss. `first_look` if the journal is new to
// the log.
void set_floor(JournalSeries& series, const std::vector<JournalSeries*>& all, bool first_look);

}  // namespace ratchetlog::input
