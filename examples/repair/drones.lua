-- drones carry patches from the core to the holes in the chosen material.
-- a pixel is named by one number, its "spot": x+y*128.

drone_load=10
-- one search runs at a time, and only so far each frame
search_steps=30
core_spot=core_x+core_y*128

function new_drones()
 drones,search={}
 for i=1,2 do add_drone() end
end

function add_drone()
 add(drones,{spot=core_spot,load=drone_load,wait=0,path={}})
end

function distance(a,b)
 return abs(a%128-b%128)+abs(a\128-b\128)
end

-- drones crawl over sound metal, and are slow over holes and flames
function step_cost(x,y)
 if(not material_at(x,y)) return
 return get_pixel_broken(x,y) and 3 or get_pixel_burning(x,y) and 5 or 1
end

-- a*. costs are small whole numbers, so the open set is a row of buckets, one for each estimate.
function start_search(drone,goal)
 local estimate=distance(drone.spot,goal)
 drone.goal=goal
 search={drone=drone,estimate=estimate,open={[estimate]={drone.spot}},cost={[drone.spot]=0},came_from={}}
end

function continue_search()
 local open,cost,goal=search.open,search.cost,search.drone.goal
 for step=1,search_steps do
  while(count(open[search.estimate] or {})==0) search.estimate+=1
  local spot=deli(open[search.estimate])
  if spot==goal then
   while search.came_from[spot] do
    add(search.drone.path,spot)
    spot=search.came_from[spot]
   end
   search=nil
   return
  end
  for side in all(sides) do
   local x,y=spot%128+side[1],spot\128+side[2]
   local price,neighbour=step_cost(x,y),x+y*128
   if price and cost[spot]+price<(cost[neighbour] or 32767) then
    cost[neighbour],search.came_from[neighbour]=cost[spot]+price,spot
    local estimate=cost[neighbour]+distance(neighbour,goal)
    open[estimate]=open[estimate] or {}
    add(open[estimate],neighbour)
   end
  end
 end
end

-- the nearest hole in the chosen material that no other drone is making for
function nearest_hole(drone)
 local wanted,taken,least,nearest=materials[chosen],{},32767
 if(wanted.lost==0) return
 for other in all(drones) do
  if(other.goal) taken[other.goal]=true
 end
 local from_x,from_y=drone.spot%128,drone.spot\128
 each_pixel_broken(function(x,y)
  if material_of[get_paint(x,y)]==wanted and not taken[x+y*128] then
   local away=abs(x-from_x)+abs(y-from_y)
   if(away<least) least,nearest=away,x+y*128
  end
 end)
 return nearest
end

-- patches the goal's material all around it, and puts out fires there
function work(drone)
 local goal_x,goal_y=drone.goal%128,drone.goal\128
 local material=material_at(goal_x,goal_y)
 for y=goal_y-1,goal_y+1 do
  for x=goal_x-1,goal_x+1 do
   local here=material_at(x,y)
   if(here) set_pixel_burning(x,y,false)
   if here==material and drone.load>0 and get_pixel_broken(x,y) then
    mend(x,y)
    drone.load-=1
    drone.wait+=4
   end
  end
 end
 if drone.wait>0 then
  add_spark(ship.x+goal_x,ship.y+goal_y,7,.5)
  sfx(sound_mend,3)
 end
end

function update_drone(drone)
 if(search and search.drone==drone) return
 if drone.wait>0 then
  drone.wait-=1
 elseif #drone.path>0 then
  drone.spot=deli(drone.path)
  drone.wait=step_cost(drone.spot%128,drone.spot\128)-1
 elseif drone.spot==drone.goal then
  if(drone.spot==core_spot) drone.load=drone_load
  if(drone.is_working) work(drone)
  drone.goal=nil
 end
end

function update_drones()
 foreach(drones,update_drone)
 if(search) return continue_search()
 -- the drones take turns to look for work
 local drone=drones[frame%#drones+1]
 if(drone.goal or drone.wait>0) return
 drone.is_working=drone.load>0 and nearest_hole(drone)
 if(drone.is_working or drone.spot!=core_spot or drone.load==0) start_search(drone,drone.is_working or core_spot)
end

function draw_drones()
 for drone in all(drones) do
  if drone.spot!=core_spot then
   local x,y=drone.spot%128,drone.spot\128
   circfill(x,y,1,drone.load>0 and 11 or 3)
   pset(x,y,7)
  end
 end
end
