echo bot; echo g; yes "" | head -99; cat >/dev/null
