/** Console edits of rules, and the repositories that persist them. */
@NullMarked
package io.sluice.console.edit;

import org.jspecify.annotations.NullMarked;
