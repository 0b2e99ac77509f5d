/** An application whose rules are stored in ZooKeeper. */
@NullMarked
package io.sluice.recipe;

import org.jspecify.annotations.NullMarked;
