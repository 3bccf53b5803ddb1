#pragma once

namespace treadle::editing {

/// Speaks the language server protocol on standard input and output, until the editor ends it.
/// Throws an Error if that comes without a `shutdown`, or if a message has no proper frame.
void serve();

}  // namespace treadle::editing
