#include "formats/po/gettext.h"

#include <gettext-po.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>

#include "base/error.h"
#include "base/system.h"
#include "text/unicode.h"

// Defined only in a build with LeakSanitizer.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] void __lsan_disable();
extern "C" [[gnu::weak]] void __lsan_enable();
// NOLINTEND(readability-identifier-naming)

namespace tolk {
namespace {

// Guards one use of libgettextpo, which has global state and leaks a few bytes with every file that it reads.
class GettextCall {
 public:
  GettextCall() {
    problem.clear();
    if (__lsan_disable != nullptr) __lsan_disable();
  }
  GettextCall(const GettextCall&) = delete;
  GettextCall& operator=(const GettextCall&) = delete;
  ~GettextCall() {
    if (__lsan_enable != nullptr) __lsan_enable();
  }

  static po_xerror_handler_t handler() {
    static constexpr po_xerror_handler functions = {
        [](int severity, po_message_t, const char*, std::size_t line, std::size_t, int, const char* text) {
          note(severity, line, text);
        },
        [](int severity, po_message_t, const char*, std::size_t line, std::size_t, int, const char* text,
           auto...) { note(severity, line, text); }};
    return &functions;
  }

  static inline std::string problem;
  static inline std::size_t problem_line = 1;

 private:
  static void note(int severity, std::size_t line, const char* text) {
    // A fatal error is the system's failure and not the text's, and the handler must not return from it.
    if (severity == PO_SEVERITY_FATAL_ERROR) throw Error("libgettextpo failed: {}", printable(text));
    if (severity == PO_SEVERITY_WARNING || !problem.empty()) return;
    problem = excerpt(text);
    problem_line = line == static_cast<std::size_t>(-1) ? 1 : line;
  }

  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
};

using PoFile = std::unique_ptr<po_file, void (*)(po_file_t)>;
using PoIterator = std::unique_ptr<struct po_message_iterator, void (*)(po_message_iterator_t)>;
using MallocText = std::unique_ptr<char, void (*)(void*)>;

PoMessage copy_message(po_message_t message) {
  PoMessage copy = {.id = po_message_msgid(message), .fuzzy = po_message_is_fuzzy(message) != 0};
  if (const char* context = po_message_msgctxt(message)) copy.context = context;
  if (const char* plural = po_message_msgid_plural(message)) {
    copy.plural_id = plural;
    while (const char* form = po_message_msgstr_plural(message, static_cast<int>(copy.forms.size()))) {
      copy.forms.emplace_back(form);
    }
  } else {
    copy.forms = {po_message_msgstr(message)};
  }
  for (const char* const* format = po_format_list(); *format != nullptr; ++format) {
    if (po_message_is_format(message, *format) != 0) copy.formats.emplace_back(*format);
  }
  return copy;
}

}  // namespace

ParsedPo parse_po(std::string_view text) {
  const GettextCall call;
  const PoFile file(po_file_read(system::path_of_bytes(text).c_str(), GettextCall::handler()), po_file_free);
  if (!file)
    throw Error("cannot hand a message to libgettextpo: {}. Is /proc mounted?", std::strerror(errno));
  ParsedPo parsed = {.problem = GettextCall::problem, .problem_line = GettextCall::problem_line};
  const PoIterator messages(po_message_iterator(file.get(), nullptr), po_message_iterator_free);
  while (po_message_t message = po_next_message(messages.get()))
    parsed.messages.push_back(copy_message(message));
  return parsed;
}

bool po_formats_agree(const std::vector<std::string>& formats, const std::string& source,
                      const std::string& translation, bool strict) {
  const GettextCall call;
  po_message_t message = po_message_create();
  po_message_set_msgid(message, source.c_str());
  po_message_set_msgstr(message, translation.c_str());
  if (!strict) {
    po_message_set_msgid_plural(message, source.c_str());
    po_message_set_msgstr_plural(message, 1, translation.c_str());
  }
  for (const std::string& format : formats) po_message_set_format(message, format.c_str(), 1);
  // A message can only be freed with a file.
  const PoFile file(po_file_create(), po_file_free);
  po_message_insert(PoIterator(po_message_iterator(file.get(), nullptr), po_message_iterator_free).get(),
                    message);
  po_message_check_format(message, GettextCall::handler());
  return GettextCall::problem.empty();
}

std::optional<std::string> po_field(const std::string& header, const char* name) {
  const MallocText value(po_header_field(header.c_str(), name), std::free);
  return value ? std::optional(std::string(trim(value.get()))) : std::nullopt;
}

std::string with_po_field(const std::string& header, const char* name, const std::string& value) {
  return MallocText(po_header_set_field(header.c_str(), name, value.c_str()), std::free).get();
}

}  // namespace tolk
