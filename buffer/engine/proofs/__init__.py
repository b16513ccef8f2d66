"""Why a goal holds, or does not. It is worked out after the fact, so queries pay nothing."""
